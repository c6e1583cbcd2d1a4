/**
 * Unacknowledged work in browser storage, and its delivery once its page is gone.
 *
 * Every page load is a new client, and holds a Web Lock on its id for as long as it lives. Whoever
 * gets that lock afterwards (the reloaded page, or another tab) joins as that client and finishes its
 * outbox, so the channel still sees each `seq` from one sender and applies it once.
 */

import { effect } from "@preact/signals";
import type { PlanAddress } from "../address";
import { load, store, storedKeys } from "../storage";
import type { PersonSignal } from "../wire";
import { Client, type Refusal, type Work } from "./client";
import { Connection } from "./connection";
import type { Piece } from "./unsent";

/** `left` stands in for the lock where there are none: on plain HTTP to another machine. */
export type StoredWork = { work: Work; pieces: Piece[]; left?: boolean };

export type RecoveryListener = {
  /** Delivery began; it ends when `finished` resolves. */
  began(pieces: Piece[], finished: Promise<void>): void;
  abandoned(pieces: Piece[], refusal: Refusal | null): void;
  refused(signal: PersonSignal, refusal: Refusal): void;
};

const keyPrefix = (artifact: string): string => `work:${artifact}:`;
const locks: LockManager | undefined = navigator.locks;

/** False if the browser has no room for it. */
export function storeWork(artifact: string, client: string, stored: StoredWork | null): boolean {
  return store(keyPrefix(artifact) + client, stored);
}

export const storedPieces = (artifact: string): Piece[] =>
  storedKeys(keyPrefix(artifact)).flatMap((key) => load<StoredWork>(key)?.pieces ?? []);

/** Resolves once this page owns the client id, which it then does until it is closed. */
export function ownClient(artifact: string, client: string): Promise<void> {
  const key = keyPrefix(artifact) + client;
  return new Promise((owned) => {
    if (locks) {
      void locks.request(key, () => new Promise(() => owned()));
      return;
    }
    addEventListener("pagehide", () => {
      const stored = load<StoredWork>(key);
      if (stored) store(key, { ...stored, left: true });
    });
    owned();
  });
}

export function recoverWork(address: PlanAddress, listener: RecoveryListener): void {
  for (const key of storedKeys(keyPrefix(address.artifact))) {
    if (locks) void locks.request(key, () => deliver(address, key, listener));
    else if (load<StoredWork>(key)?.left) void deliver(address, key, listener);
  }
}

async function deliver(address: PlanAddress, key: string, listener: RecoveryListener): Promise<void> {
  const stored = load<StoredWork>(key);
  if (!stored) return;
  let finish: () => void;
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const client: Client = new Client(stored.work, {
    changed() {
      store(key, client.unsaved ? stored : null);
      if (!client.unsaved) finish();
    },
    abandoned: (_outbox, refusal) => listener.abandoned(stored.pieces, refusal),
    refused: listener.refused,
  });
  const connection = new Connection(address, client);
  connection.start();
  // With a bad link the work stays stored for a visit with a good one.
  const unwatch = effect(() => {
    if (connection.status.value === "denied") finish();
  });
  listener.began(stored.pieces, finished);
  await finished;
  unwatch();
  connection.socket.end();
}
