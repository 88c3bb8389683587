import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Keeps a scrolling element at its end while its one child grows, unless the reader has scrolled up. */
export function useFollowEnd<Element extends HTMLElement>(): RefObject<Element> {
  const ref = useRef<Element>(null);
  useLayoutEffect(() => {
    const element = ref.current as Element;
    let following = true;
    let top = 0;
    element.onscroll = () => {
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 40;
      following = atEnd || (following && element.scrollTop >= top);
      top = element.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (following) element.scrollTop = element.scrollHeight;
    });
    for (const watched of [element, ...element.children]) observer.observe(watched);
    return () => observer.disconnect();
  }, []);
  return ref;
}
