import { Plus, SearchX, SquareKanban } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Link, useSearch } from "wouter-preact";
import type { Card } from "#apps/server/board/contract.ts";
import type { Status } from "#core/ledger/task.ts";
import { useView } from "../data/live.ts";
import { pagePath, useProject } from "../data/project.ts";
import { NeedsStrip } from "../needs/needs-page.tsx";
import { openChat } from "../shell/preferences.ts";
import { STATUS } from "../ui/badges.tsx";
import { Button } from "../ui/controls.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Pending } from "../ui/states.tsx";
import { Column } from "./column.tsx";
import { Filters, matcher } from "./filters.tsx";

const STEPS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function walkCards(event: JSX.TargetedKeyboardEvent<HTMLElement>): void {
  const [across, down] = STEPS[event.key] ?? [];
  if (across === undefined || down === undefined || event.altKey || event.metaKey) return;
  const columns = [...event.currentTarget.children]
    .map((column) => [...column.querySelectorAll<HTMLElement>(".card-title")])
    .filter((titles) => titles.length > 0);
  const here = (event.target as Element).closest(".card")?.querySelector(".card-title") as HTMLElement;
  const column = columns.findIndex((titles) => titles.includes(here));
  const row = columns[column]?.indexOf(here) ?? 0;
  const titles = columns[column + across] ?? [];
  event.preventDefault();
  titles[Math.min(row + down, titles.length - 1)]?.focus();
}

function Columns({ cards }: { cards: Card[] }): JSX.Element {
  const search = useSearch();
  const columns = useMemo(() => {
    const query = new URLSearchParams(location.search);
    const shown = cards.filter(matcher(query));
    return (Object.keys(STATUS) as Status[])
      .map((status) => ({ status, cards: shown.filter((card) => card.status === status) }))
      .filter(({ status, cards }) => status !== "dropped" || query.has("dropped") || (query.has("q") && cards.length));
  }, [cards, search]);
  if (search && columns.every((column) => column.cards.length === 0)) {
    return <Empty icon={SearchX} title="No task matches" hint="Change the search, or clear the filters." />;
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only passes the focus between its cards
    <div class="columns" onKeyDown={walkCards}>
      {columns.map((column) => (
        <Column key={column.status} {...column} />
      ))}
    </div>
  );
}

export function BoardPage(): JSX.Element {
  const project = useProject();
  const loaded = useView(project, "cards");
  const cards = loaded.view;
  const create = (
    <Link class="button primary" href={pagePath(project, "new")}>
      <Plus /> New task
    </Link>
  );
  return (
    <Page title="Board" full tools={create}>
      <NeedsStrip />
      {!cards && <Pending of={loaded} />}
      {cards?.length === 0 && (
        <Empty
          icon={SquareKanban}
          title="No tasks yet"
          hint="Write the first brief, or tell the PM what you want built."
        >
          <Button label="Talk to the PM" run={() => openChat(project, "pm")} />
        </Empty>
      )}
      {cards && cards.length > 0 && (
        <>
          <Filters cards={cards} />
          <Columns cards={cards} />
        </>
      )}
    </Page>
  );
}
