//! Everything that crosses a socket. `page/src/wire.ts` is generated from these types.

mod message;
mod records;
mod signal;

pub use message::*;
pub use records::*;
pub use signal::*;
