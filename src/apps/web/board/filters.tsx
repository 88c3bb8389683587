import { Search } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useSearchParams } from "wouter-preact";
import type { Card } from "#apps/server/board/contract.ts";
import { PRIORITIES } from "../ui/badges.tsx";
import { Button, Options } from "../ui/controls.tsx";
import { sentence } from "../ui/format.tsx";

export function matcher(query: URLSearchParams): (card: Card) => boolean {
  const [agent, label, priority] = ["agent", "label", "priority"].map((name) => query.get(name));
  const words = query.get("q")?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
  return (card) => {
    if ((agent && card.agent !== agent) || (priority && card.priority !== priority)) return false;
    if (label && !card.labels?.includes(label)) return false;
    const text = words.length > 0 ? [card.id, card.title, card.agent, card.labels].join(" ").toLowerCase() : "";
    return words.every((word) => text.includes(word));
  };
}

/** They live in the address, so that a filtered board can be linked to. */
export function Filters({ cards }: { cards: Card[] }): JSX.Element {
  const [query, setQuery] = useSearchParams();
  const set = (name: string, value: string): void => {
    const changed = new URLSearchParams(query);
    if (value) changed.set(name, value);
    else changed.delete(name);
    setQuery(changed, { replace: true });
  };
  const choices = useMemo(() => {
    const used = (values: (card: Card) => string | string[]): string[] => [...new Set(cards.flatMap(values))].sort();
    return { agent: used((card) => card.agent ?? []), label: used((card) => card.labels ?? []), priority: PRIORITIES };
  }, [cards]);
  return (
    <search class="filters">
      <label class="search">
        <Search />
        <input
          id="search"
          type="search"
          placeholder="Search"
          aria-label="Search tasks"
          value={query.get("q") ?? ""}
          onInput={({ currentTarget }) => set("q", currentTarget.value)}
        />
      </label>
      {Object.entries(choices).map(([name, values]) => (
        <select
          key={name}
          class={query.has(name) ? "set" : undefined}
          aria-label={sentence(name)}
          value={query.get(name) ?? ""}
          onChange={({ currentTarget }) => set(name, currentTarget.value)}
        >
          <option value="">{sentence(name)}</option>
          <Options values={values} />
        </select>
      ))}
      {cards.some(({ status }) => status === "dropped") && (
        <label class="row muted">
          <input
            type="checkbox"
            checked={query.has("dropped")}
            onChange={({ currentTarget }) => set("dropped", currentTarget.checked ? "1" : "")}
          />
          Dropped
        </label>
      )}
      {query.size > 0 && <Button look="quiet" label="Clear" run={() => setQuery("", { replace: true })} />}
    </search>
  );
}
