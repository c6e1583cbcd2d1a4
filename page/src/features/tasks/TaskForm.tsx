/** Changes one task of the draft. The channel judges the change; a refused one leaves the form open. */

import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { DraftTask, Risk } from "../../wire";
import type { Changes } from "./edits";

const RISKS: Risk[] = ["low", "medium", "high"];

type TaskFormProps = {
  task: DraftTask;
  others: DraftTask[];
  changes: Changes;
  onChange(changes: Changes): void;
  onSave(): void;
  onClose(): void;
};

export function TaskForm({ task, others, changes, onChange, onSave, onClose }: TaskFormProps): VNode {
  const form = { ...task, ...changes };
  const change = (more: Changes): void => onChange({ ...changes, ...more });
  const first = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // An edit that comes back with its tab must not be typed over.
    if (Object.keys(changes).length === 0) first.current?.select();
  }, []);

  const waitsFor = ({ key }: DraftTask): boolean => form.dependsOn.map(String).includes(String(key));
  function toggle(other: DraftTask): void {
    const rest = form.dependsOn.filter((key) => String(key) !== String(other.key));
    change({ dependsOn: waitsFor(other) ? rest : [...rest, other.key] });
  }

  return (
    <form
      class="task-form"
      aria-label={`Edit ${task.key}`}
      onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && onClose()}
      onSubmit={(event) => {
        event.preventDefault();
        onSave();
      }}
    >
      <label class="whole">
        Title
        <input
          ref={first}
          required
          dir="auto"
          value={form.title}
          onInput={({ currentTarget }) => change({ title: currentTarget.value })}
        />
      </label>
      <label>
        Risk
        <select
          value={form.risk}
          onChange={({ currentTarget }) => change({ risk: RISKS[currentTarget.selectedIndex] ?? form.risk })}
        >
          {RISKS.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </label>
      <label>
        Area
        <input
          dir="auto"
          value={form.area}
          onInput={({ currentTarget }) => change({ area: currentTarget.value })}
        />
      </label>
      {others.length > 0 && (
        <fieldset class="whole">
          <legend>After</legend>
          <div class="row wraps">
            {others.map((other) => (
              <button
                key={other.key}
                type="button"
                class="pill"
                title={other.title}
                aria-pressed={waitsFor(other)}
                onClick={() => toggle(other)}
              >
                {other.key}
              </button>
            ))}
          </div>
        </fieldset>
      )}
      <div class="row end whole">
        <button type="button" class="small" onClick={onClose}>
          Cancel
        </button>
        <button type="submit" class="main small">
          Save
        </button>
      </div>
    </form>
  );
}
