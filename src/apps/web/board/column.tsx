import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { JSX, RefObject } from "preact";
import { useCallback, useLayoutEffect, useReducer, useRef, useState } from "preact/hooks";
import type { Card } from "#apps/server/board/contract.ts";
import type { Status } from "#core/ledger/task.ts";
import { useProject } from "../data/project.ts";
import { moveTask } from "../task/moves.ts";
import { STATUS, StatusIcon } from "../ui/badges.tsx";
import { attempt } from "../ui/controls.tsx";
import { dragged, moveMeaning, TaskCard } from "./card.tsx";

/** Only the cards in sight are in the page, however many there are. */
function useVirtualCards(scroller: RefObject<HTMLDivElement>, cards: Card[]): Virtualizer<HTMLDivElement, Element> {
  const [, redraw] = useReducer<number, void>((turn) => turn + 1, 0);
  const options = {
    count: cards.length,
    getItemKey: useCallback((index: number) => cards[index]?.id ?? index, [cards]),
    getScrollElement: () => scroller.current,
    estimateSize: () => 84,
    overscan: 4,
    onChange: () => redraw(),
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
  };
  const [list] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  list.setOptions(options);
  useLayoutEffect(() => list._didMount(), []);
  useLayoutEffect(() => list._willUpdate());
  return list;
}

export function Column({ status, cards }: { status: Status; cards: Card[] }): JSX.Element {
  const project = useProject();
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualCards(scroller, cards);
  const [over, setOver] = useState(false);
  const incoming = dragged.value?.status === status ? undefined : dragged.value;
  const onDragOver = (event: DragEvent): void => {
    if (!incoming) return;
    event.preventDefault();
    setOver(true);
  };
  const onDrop = (event: DragEvent): void => {
    event.preventDefault();
    setOver(false);
    dragged.value = undefined;
    if (incoming) attempt(() => moveTask(project, incoming, status));
  };
  return (
    <section
      class={over && incoming ? "column over" : "column"}
      aria-label={STATUS[status].title}
      onDragEnter={onDragOver}
      onDragOver={onDragOver}
      onDragLeave={() => setOver(false)}
      onDrop={onDrop}
    >
      <div class="row column-head">
        <StatusIcon status={status} />
        <h2>{STATUS[status].title}</h2>
        <span class="faint clip">
          {incoming ? moveMeaning(incoming.status, status) : cards.length.toLocaleString()}
        </span>
      </div>
      <div class="cards" ref={scroller}>
        <div style={{ height: `${list.getTotalSize()}px` }}>
          {list.getVirtualItems().map(({ key, index, start }) => (
            <div key={key} class="slot" data-index={index} ref={list.measureElement} style={{ top: `${start}px` }}>
              <TaskCard card={cards[index] as Card} />
            </div>
          ))}
        </div>
        {cards.length === 0 && <p class="faint none">No tasks</p>}
      </div>
    </section>
  );
}
