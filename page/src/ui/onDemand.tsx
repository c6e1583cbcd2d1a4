import type { ComponentType, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { notify } from "./Notices";

/** A component whose code is loaded when it is first shown. `what` names it if that fails. */
export function onDemand<Props extends object>(
  what: string,
  load: () => Promise<ComponentType<Props>>,
  onFailure?: (props: Props) => void,
): (props: Props) => VNode | null {
  let Loaded: ComponentType<Props> | undefined;
  return function OnDemand(props) {
    const [, redraw] = useState(false);
    useEffect(() => {
      if (Loaded) return;
      load().then(
        (component) => {
          Loaded = component;
          redraw(true);
        },
        () => {
          notify(`${what} cannot be shown. Reload the page when the channel is back.`);
          onFailure?.(props);
        },
      );
    }, []);
    return Loaded ? <Loaded {...props} /> : null;
  };
}
