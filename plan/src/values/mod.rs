//! Plain values that events, the state in memory and the wire all hold. Their JSON is public, and is stored.

mod actors;
mod files;
mod plans;
mod work;

pub use actors::*;
pub use files::*;
pub use plans::*;
pub use work::*;
