//! Everything that crosses a socket. `page/src/wire.ts` is generated from these types.

mod call;
mod code;
mod delivery;
mod envelope;
mod file;
mod forms;
mod hosting;
mod http;
mod message;
mod order;
mod records;
mod results;
mod review;
mod signal;
mod tasks;
mod team;
mod work;

pub use call::*;
pub use code::*;
pub use delivery::*;
pub use envelope::*;
pub use file::*;
pub use forms::*;
pub use hosting::*;
pub use http::*;
pub use message::*;
pub use order::*;
pub use records::*;
pub use results::*;
pub use review::*;
pub use signal::*;
pub use tasks::*;
pub use team::*;
pub use work::*;

pub use crate::{ids::Stamp, values::*};
