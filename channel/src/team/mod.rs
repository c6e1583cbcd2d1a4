//! What a team server has that one person's channel does not.

mod accounts;
mod secret;
mod server;
mod throttle;
mod url;

pub use self::{
    accounts::{Accounts, Invitation},
    server::{Team, unauthorized},
    url::PublicUrl,
};
