//! References as a page gets them.

use planseat_plan::{
    Refusal,
    text::{Edges, Mapping, Op, Range, Replacement},
    wire::{CodeResult, Reference, SuggestionState},
};
use planseat_repo::{self as repo, Status};

use super::tree::CodeTree;
use crate::replica::Replica;

/// The plan as it would be with every suggestion accepted, and what makes it so.
fn accepted(replica: &Replica) -> (String, Op) {
    let whole = replica.suggestions.values().filter(|it| it.state == SuggestionState::Pending);
    let mut hidden: Vec<Range> = whole
        .flat_map(|it| {
            let new = it.new_range.unwrap_or(Range::at(it.range.to));
            [Range::new(it.range.from, new.from), Range::new(new.to, it.range.to)]
        })
        .filter(|range| !range.is_empty())
        .collect();
    hidden.sort_unstable();
    let hidden: Vec<Replacement> =
        planseat_plan::text::coalesce(hidden).into_iter().map(Replacement::deletion).collect();
    let op = Op::replacing(replica.text.len_chars(), &hidden);
    (op.applied_to(&replica.text.to_string()), op)
}

pub fn is_wrong(reference: &repo::Reference, confirmed: &[String]) -> bool {
    reference.status.is_wrong() && !confirmed.contains(&reference.text)
}

/// An approved plan speaks of the code as it was, which the work is there to change.
fn for_page(reference: repo::Reference, replica: &Replica) -> Reference {
    let is_wrong = replica.approved_at.is_none() && is_wrong(&reference, &replica.confirmed);
    let repo::Reference { text, range, kind, status, path, sought, lines, candidates, cause, fix, .. } =
        reference;
    let status = match status {
        _ if is_wrong || !status.is_wrong() => status,
        // The person has called it right, or has approved it.
        Status::Stale if path.is_some() => Status::Found,
        _ => Status::Unknown,
    };
    let path = path.or(sought.filter(|_| is_wrong));
    Reference { text, range, kind, status, is_wrong, path, lines, candidates, cause, fix }
}

impl CodeTree {
    pub(super) fn references_of_plan(&self, replica: &Replica) -> Result<CodeResult, Refusal> {
        let (text, accepting) = accepted(replica);
        let (back, mut references) = (Mapping::of(&accepting).reversed(), Vec::new());
        for reference in self.check(&text)? {
            let range = back.range(reference.range, Edges::Closed);
            // One that is partly suggested has markup inside it, which a fix would break.
            let fix = reference.fix.clone().filter(|_| range.len() == reference.range.len());
            references.push(Reference { range, fix, ..for_page(reference, replica) });
        }
        Ok(CodeResult::References { revision: replica.revision, references })
    }

    pub(super) fn references_of(&self, texts: &[String], replica: &Replica) -> Result<CodeResult, Refusal> {
        let of_text =
            |text: &String| Ok(self.check(text)?.into_iter().map(|it| for_page(it, replica)).collect());
        Ok(CodeResult::Texts { references: texts.iter().map(of_text).collect::<Result<_, Refusal>>()? })
    }
}
