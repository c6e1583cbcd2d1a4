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

export interface LazyModule<Module> {
  load(): Promise<unknown>;
  /** Starts to load it, and has the caller run again once it is there. Undefined until then, and null if it failed. */
  use(): Module | null | undefined;
}

export function lazyModule<Module>(start: () => Promise<Module>): LazyModule<Module> {
  const loaded = signal<Module | null | undefined>(undefined);
  let loading: Promise<unknown> | undefined;
  function load(): Promise<unknown> {
    loading ??= start()
      .catch(() => null)
      .then((module) => {
        loaded.value = module;
      });
    return loading;
  }
  return {
    load,
    use() {
      void load();
      return loaded.value;
    },
  };
}
