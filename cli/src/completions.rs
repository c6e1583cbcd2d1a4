//! `planseat completions`

use clap::{Args, Command};
use clap_complete::Shell;
use planseat_plan::Refusal;

use crate::output;

/// Print a script that makes your shell complete commands and flags
#[derive(Args)]
#[command(after_help = "Example:\n  planseat completions bash > planseat.bash")]
pub struct CompletionsArgs {
    shell: Shell,
}

pub fn run(CompletionsArgs { shell }: CompletionsArgs, mut program: Command) -> Result<(), Refusal> {
    // Through a buffer, since the generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "planseat", &mut script);
    output::bytes(&script)
}
