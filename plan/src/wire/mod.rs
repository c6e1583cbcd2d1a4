//! Everything that crosses a socket. `page/src/wire.ts` is generated from these types.

mod call;
mod http;
mod message;
mod order;
mod records;
mod review;
mod signal;
mod tasks;
mod team;

pub use call::*;
pub use http::*;
pub use message::*;
pub use order::*;
pub use records::*;
pub use review::*;
pub use signal::*;
pub use tasks::*;
pub use team::*;
