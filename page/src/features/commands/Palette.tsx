import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { showHeading } from "../../plan/navigation";
import type { Plan } from "../../plan/plan";
import { closeDialog } from "../../store/layout";
import { Dialog } from "../../ui/Dialog";
import { KEYS, keyLabel } from "../../ui/keys";
import { isComposing } from "../../ui/PromptBox";
import { matchesAll } from "../../ui/words";
import { COMMANDS, isAvailable } from "./commands";

const MOST_SHOWN = 80;

type Entry = { title: string; group: string; key?: string; run(plan: Plan): unknown };

function entries(plan: Plan, query: string): Entry[] {
  const commands = COMMANDS.filter((command) => command.key !== KEYS.palette && isAvailable(command, plan));
  const sections = plan.headings.value.map(
    (heading): Entry => ({ title: heading.text, group: "Section", run: () => showHeading(plan, heading) }),
  );
  const leads = ({ title }: Entry): number =>
    Number(title.toLowerCase().startsWith(query.trim().toLowerCase()));
  return [...commands, ...sections]
    .filter(({ title, group }) => matchesAll(`${title} ${group}`, query))
    .sort((a, b) => leads(b) - leads(a))
    .slice(0, MOST_SHOWN);
}

export function Palette({ plan }: { plan: Plan }): VNode {
  const query = useSignal("");
  const chosen = useSignal(0);
  const found = entries(plan, query.value);

  function run(entry: Entry | undefined): void {
    if (!entry) return;
    // While the dialog is open, nothing behind it can take the focus.
    document.querySelector("dialog")?.close();
    closeDialog();
    entry.run(plan);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) chosen.value = (chosen.value + step + found.length) % Math.max(found.length, 1);
    else if (event.key === "Enter") run(found[chosen.value]);
    else return;
    event.preventDefault();
    document.getElementById(`entry-${chosen.value}`)?.scrollIntoView({ block: "nearest" });
  }

  return (
    <Dialog title="Commands and sections" class="palette" bare onClose={closeDialog}>
      <input
        role="combobox"
        aria-label="Command or section"
        aria-expanded="true"
        aria-controls="entries"
        aria-activedescendant={found.length > 0 ? `entry-${chosen.value}` : undefined}
        placeholder="Run a command or go to a section"
        value={query.value}
        onInput={({ currentTarget }) => {
          query.value = currentTarget.value;
          chosen.value = 0;
        }}
        onKeyDown={onKeyDown}
      />
      <div id="entries" role="listbox" aria-label="Matches" tabIndex={0} onKeyDown={onKeyDown}>
        {found.map((entry, index) => (
          <button
            key={index}
            id={`entry-${index}`}
            type="button"
            class="row"
            role="option"
            tabIndex={-1}
            aria-selected={index === chosen.value}
            onClick={() => run(entry)}
          >
            <span class="soft">{entry.group}</span>
            <span class="grow clip">{entry.title}</span>
            {entry.key && <kbd>{keyLabel(entry.key)}</kbd>}
          </button>
        ))}
      </div>
      {found.length === 0 && <p class="soft">Nothing matches.</p>}
    </Dialog>
  );
}
