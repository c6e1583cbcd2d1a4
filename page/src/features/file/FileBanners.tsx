/** Why the plan and its file differ, and the way on. */

import type { ComponentChildren, VNode } from "preact";
import type { Plan } from "../../plan/plan";
import type { FileProblem } from "../../store/file";
import { may, ownsFile } from "../../store/permissions";
import { Action, AfterAWhile, Banner } from "../../ui/Banner";
import { CommandLine } from "../../ui/Notices";
import { Words } from "../../ui/words";
import { type FileRecord, NEEDS } from "../../wire";

/** What passes sooner than this, as during a checkout, is not worth a banner. */
const SETTLE_MS = 1_000;

type Trouble = Exclude<FileProblem, "amended">;
type TroubleProps = { plan: Plan; file: FileRecord; trouble: Trouble };

const HEADLINES: Record<Trouble, (name: string) => string> = {
  behind: (name) => `${name} is behind this page.`,
  stopped: (name) => `Nothing is syncing ${name}.`,
  paused: () => "Another branch is checked out.",
  missing: () => "Syncing has stopped.",
  empty: () => "Syncing has stopped.",
  unreadable: () => "Syncing has stopped.",
  unwritable: () => "Edits are not reaching the file.",
};

function Explanation({ plan, file, trouble }: TroubleProps): ComponentChildren {
  const owner = ownsFile(plan) ? null : plan.who(file.owner).name;
  if (trouble === "behind") return "Your edits are kept, and it gets them when its seat answers again.";
  if (trouble !== "stopped") {
    return (
      <>
        <Words text={plan.file.status.value?.problem ?? ""} />
        {owner && ` The file is on ${owner}’s machine.`}
      </>
    );
  }
  const merging = "Edits here and in the file are kept, and merged when";
  if (owner) return `${merging} ${owner} opens the file with Planseat again.`;
  return (
    <>
      {merging} you run:
      <CommandLine command={file.command} />
    </>
  );
}

function WayOn({ plan, file, trouble }: TroubleProps): VNode | null {
  if (!ownsFile(plan) || !may(plan, NEEDS.file)) return null;
  if (trouble === "paused") {
    const branch = plan.file.status.value?.branch ?? null;
    return <Action run={() => plan.send({ kind: "file.follow", payload: { branch } })}>Follow</Action>;
  }
  if (trouble !== "missing" && trouble !== "empty") return null;
  return (
    <Action run={() => plan.send({ kind: "file.recreate", payload: {} })}>
      {file.recreate ? "Try again" : "Write it again"}
    </Action>
  );
}

export function FileTrouble({ plan }: { plan: Plan }): VNode | null {
  const { record, problem, dismissed, shortName } = plan.file;
  const [file, trouble] = [record.value, problem.value];
  if (!file || !trouble || trouble === "amended") return null;
  const hide = (): void => {
    dismissed.value = trouble;
  };
  const actions = (
    <>
      <WayOn plan={plan} file={file} trouble={trouble} />
      <Action run={hide}>Hide</Action>
    </>
  );
  return (
    <AfterAWhile milliseconds={SETTLE_MS}>
      {dismissed.value === trouble ? null : (
        <Banner tone="bad" actions={actions}>
          <b>{HEADLINES[trouble](shortName.value)}</b>{" "}
          <Explanation plan={plan} file={file} trouble={trouble} />
        </Banner>
      )}
    </AfterAWhile>
  );
}
