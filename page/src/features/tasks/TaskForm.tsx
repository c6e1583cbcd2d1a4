/** Changes one task of the draft. The channel judges the change; a refused one leaves the form open. */

import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { DraftTask, Risk, TaskEdit } from "../../wire";

const RISKS: Risk[] = ["low", "medium", "high"];

type Changes = Omit<TaskEdit, "draft" | "key">;
type TaskFormProps = {
  task: DraftTask;
  others: DraftTask[];
  onSave(changes: Changes): void;
  onClose(): void;
};

export function TaskForm({ task, others, onSave, onClose }: TaskFormProps): VNode {
  const { title, risk, area, dependsOn } = task;
  const held = { title, risk, area, dependsOn };
  const [form, setForm] = useState(held);
  const [sent, setSent] = useState<string | null>(null);
  const first = useRef<HTMLInputElement>(null);
  useEffect(() => first.current?.select(), []);
  const landed = sent === JSON.stringify(held);
  useEffect(() => {
    if (landed) onClose();
  }, [landed]);

  const waitsFor = ({ key }: DraftTask): boolean => form.dependsOn.map(String).includes(String(key));
  function toggle(other: DraftTask): void {
    const rest = form.dependsOn.filter((key) => String(key) !== String(other.key));
    setForm({ ...form, dependsOn: waitsFor(other) ? rest : [...rest, other.key] });
  }

  return (
    <form
      class="task-form"
      aria-label={`Edit ${task.key}`}
      onKeyDown={({ key, isComposing }) => key === "Escape" && !isComposing && onClose()}
      onSubmit={(event) => {
        event.preventDefault();
        setSent(JSON.stringify(form));
        onSave(form);
      }}
    >
      <label class="whole">
        Title
        <input
          ref={first}
          required
          dir="auto"
          value={form.title}
          onInput={({ currentTarget }) => setForm({ ...form, title: currentTarget.value })}
        />
      </label>
      <label>
        Risk
        <select
          value={form.risk}
          onChange={({ currentTarget }) =>
            setForm({ ...form, risk: RISKS[currentTarget.selectedIndex] ?? risk })
          }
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
          onInput={({ currentTarget }) => setForm({ ...form, area: currentTarget.value })}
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
