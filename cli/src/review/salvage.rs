//! `planseat salvage`

use planseat_plan::{Refusal, wire::Salvaged};
use planseat_seat::channel::ChannelClient;

use super::plans::{PlanArgs, Plans};
use crate::output;

pub async fn run(plan: &PlanArgs) -> Result<(), Refusal> {
    let Plans { home, channel } = Plans::reach(&plan.server).await?;
    let path = ChannelClient::plan_path(&channel.plan_id(&home, &plan.artifact).await?, "/salvage")?;
    let salvaged: Salvaged = channel.get(&path).await?;
    let Salvaged { text, unplaced, unreadable } = &salvaged;
    let mut text = text.clone();
    if !unplaced.is_empty() {
        text += &format!("\n\n## Written after the damage\n\n{}\n", unplaced.join("\n\n"));
    }
    output::report(plan.json, &salvaged, &text)?;
    if !plan.json && *unreadable > 0 {
        output::remark(&format!(
            "{unreadable} of its history's entries could not be read, so some text may be missing."
        ));
    }
    Ok(())
}
