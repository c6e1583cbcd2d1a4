import type { VNode } from "preact";
import type { Plan } from "../plan/plan";
import { markUnsent, strandedAt } from "../sync/stranded";
import { Action, Banner } from "../ui/Banner";

/** The link has no token, since another program may have that port now. */
export function Stranded({ plan: { address } }: { plan: Plan }): VNode | null {
  const [port] = strandedAt.value;
  if (!port) return null;
  const host = `${location.hostname}:${port}`;
  const actions = (
    <>
      <a href={`//${host}/p/${address.artifact}`} target="_blank" rel="noreferrer">
        Show them
      </a>
      <Action run={() => markUnsent(address.artifact, port, false)}>Dismiss</Action>
    </>
  );
  return (
    <Banner tone="bad" actions={actions}>
      <b>Changes that you made offline are not in this plan.</b> This browser keeps them under the channel’s
      former address, <code>{host}</code>. Copy them from there.
    </Banner>
  );
}
