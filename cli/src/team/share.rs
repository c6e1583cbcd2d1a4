//! `planseat share`

use clap::{Args, builder::TypedValueParser};
use planseat_plan::{
    Refusal,
    wire::{Access, Share, Sharing},
};
use planseat_seat::{Home, channel::ChannelClient};
use serde_json::json;

use crate::{args::ServerArg, output::report};

/// Share a plan on a team server, or show who has it
#[derive(Args)]
#[command(after_help = "Example:\n  planseat share k7x2 --user grace --as commenter")]
pub struct ShareArgs {
    /// The plan's file, its id, or the start of that
    id: String,
    /// With this user
    #[arg(long, value_name = "NAME", group = "whom")]
    user: Option<String>,
    /// With every user who opens the plan's link
    #[arg(long, group = "whom")]
    link: bool,
    /// What they may do
    #[arg(long = "as", value_name = "ROLE", default_value = "viewer", requires = "whom", value_parser = role())]
    access: Access,
    /// Take the share away, or turn the link off
    #[arg(long, requires = "whom", conflicts_with = "access")]
    remove: bool,
    #[command(flatten)]
    server: ServerArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn role() -> impl TypedValueParser<Value = Access> {
    clap::builder::PossibleValuesParser::new(["editor", "commenter", "viewer"])
        .try_map(|word| serde_json::from_value(json!(word)))
}

pub async fn run(home: &Home, args: ShareArgs) -> Result<(), Refusal> {
    let channel = args.server.team(home)?.client(home)?;
    let (path, access) = (
        ChannelClient::plan_path(&channel.plan_id(home, &args.id).await?, "/sharing")?,
        (!args.remove).then_some(args.access),
    );
    let mut sharing: Sharing = match args.user {
        Some(name) => channel.post(&path, &Share::User { name, access }).await?,
        None if args.link => channel.post(&path, &Share::Link { access }).await?,
        None => channel.get(&path).await?,
    };
    sharing.new_link.iter_mut().for_each(|link| link.insert_str(0, &channel.url));
    report(args.json, &sharing, &text(&sharing))
}

fn text(Sharing { members, link, removed, new_link }: &Sharing) -> String {
    let line =
        |access: &Access, whom: String| format!("{:9}  {whom}\n", format!("{access:?}").to_lowercase());
    let members = members.iter().map(|member| {
        line(&member.access, format!("{}{}", member.name, if member.by_link { " (by the link)" } else { "" }))
    });
    let shown = new_link.as_ref().map(|url| format!(", shown only now: {url}")).unwrap_or_default();
    let link = link.iter().map(|access| line(access, format!("any user with the link{shown}")));
    let removed = removed.iter().map(|name| format!("removed    {name} (the link does not let them in)\n"));
    Some(members.chain(link).chain(removed).collect::<String>())
        .filter(|all| !all.is_empty())
        .unwrap_or("Only you.\n".into())
}
