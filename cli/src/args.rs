//! The arguments that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;
use planseat_plan::{Code, Refusal, input};
use planseat_seat::{Home, SeatClient, channel::ChannelClient, file};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

use crate::preapproved;

#[derive(Args, Clone, Default, Deserialize, JsonSchema)]
pub struct ServerArg {
    /// A team server's URL
    #[arg(
        long,
        value_name = "URL",
        help = "A team server, in place of your own channel [env: PLANSEAT_SERVER]"
    )]
    pub server: Option<String>,
}

impl ServerArg {
    /// Without a server it is the user's own channel, which is started if need be.
    pub async fn reach(&self, home: &Home) -> Result<ChannelClient, Refusal> {
        ChannelClient::reach(home, self.server.as_deref()).await
    }
}

#[derive(Args)]
pub struct SeatArg {
    /// The seat's handle, or the plan's file; by default the only live seat in this folder or working tree [env: PLANSEAT_HANDLE]
    #[arg(long, value_name = "PATH")]
    pub handle: Option<PathBuf>,
}

impl SeatArg {
    pub fn find(&self) -> Result<SeatClient, Refusal> {
        SeatClient::find(&Home::find()?, self.handle.as_deref())
    }
}

#[derive(Args)]
pub struct InputArgs {
    #[command(flatten)]
    pub seat: SeatArg,
    /// JSON, or - for standard input, or @path
    #[arg(long, value_name = "JSON")]
    pub input: String,
}

pub fn read_input<T: DeserializeOwned>(argument: &str) -> Result<T, Refusal> {
    let text = match argument.strip_prefix('@').or((argument == file::STDIN).then_some(argument)) {
        Some(path) => {
            if preapproved::is_on() {
                preapproved::check_input_file(Path::new(path))?;
            }
            file::read_text(Path::new(path))?.0
        }
        None => planseat_plan::text::normalize(argument.into()),
    };
    planseat_plan::limits::check_json(text.as_bytes())?;
    let json: serde_json::Value = serde_json::from_str(&text).map_err(|error| {
        Code::InvalidInput
            .because(format!("--input is not valid JSON: {error}"))
            .hint(r"Put it in single quotes, with \u0027 for an apostrophe and \n for a line break.")
    })?;
    if !json.is_object() {
        return Err(Code::InvalidInput.because("--input must be a JSON object"));
    }
    input::strict(json)
}
