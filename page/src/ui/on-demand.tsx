import { signal } from "@preact/signals";
import type { ComponentType, VNode } from "preact";
import { useEffect } from "preact/hooks";

/** A component whose code is loaded after it is first drawn, and so is no part of the first load. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  failed: (props: Props) => void = () => {},
): (props: Props) => VNode | null {
  const loaded = signal<ComponentType<Props> | null>(null);
  return (props) => {
    useEffect(() => {
      load().then(
        (component) => {
          loaded.value = component;
        },
        () => failed(props),
      );
    }, []);
    const Loaded = loaded.value;
    return Loaded && <Loaded {...props} />;
  };
}
