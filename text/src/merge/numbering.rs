//! Keeps a numbered list in sequence when both sides changed it.

use std::collections::HashMap;

use super::{blocks::Kind, outline::Entry, versions::Versions};
use crate::Bytes;

/// Each item's node and number.
type List = Vec<(usize, usize)>;

/// Where the number is in an item's marker.
pub fn digits(marker: &str) -> Bytes {
    let rest = marker.trim_ascii_start();
    let start = marker.len() - rest.len();
    start..start + rest.bytes().take_while(u8::is_ascii_digit).count()
}

/// The items that need another number than their side gave them.
pub fn renumber(versions: &Versions, entries: &[Entry]) -> HashMap<usize, usize> {
    let standing = entries.iter().filter(|entry| entry.stands());
    let merged = lists(standing.map(|entry| {
        let (document, index) = versions.source(entry.id);
        (entry.id, entry.parent, document[index].kind, document.marker(index))
    }));
    let written: Vec<List> = (versions.sides.iter().zip(&versions.ids))
        .flat_map(|(document, ids)| {
            let blocks = document.blocks.iter().enumerate().skip(1);
            lists(blocks.map(|(index, block)| (ids[index], block.parent, block.kind, document.marker(index))))
        })
        .collect();
    let mut lists_with: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, list) in written.iter().enumerate() {
        list.iter().for_each(|&(id, _)| lists_with.entry(id).or_default().push(index));
    }
    let mut numbers = HashMap::new();
    for list in merged {
        let mut sources: Vec<usize> =
            list.iter().filter_map(|(id, _)| lists_with.get(id)).flatten().copied().collect();
        sources.sort_unstable();
        sources.dedup();
        let sources: Vec<&List> = sources.into_iter().map(|index| &written[index]).collect();
        let longest = sources.iter().map(|source| source.len()).max().unwrap_or(0);
        let counts_up = |source: &&&List| {
            source.len() >= longest.min(2) && source.windows(2).all(|pair| pair[0].1 + 1 == pair[1].1)
        };
        let first = sources.iter().filter(counts_up).map(|source| source[0].1).min();
        if let Some(first) = first.filter(|_| !sources.contains(&&list)) {
            numbers.extend(list.iter().map(|&(id, _)| id).zip(first..));
        }
    }
    numbers
}

/// The numbered lists among blocks, each given as its node, parent, kind and marker.
fn lists<'a>(blocks: impl Iterator<Item = (usize, usize, Kind, &'a str)>) -> Vec<List> {
    let mut lists: Vec<List> = Vec::new();
    // The list that each parent's last child is in.
    let mut open: HashMap<usize, usize> = HashMap::new();
    for (id, parent, kind, marker) in blocks {
        match marker[digits(marker)].parse().ok().filter(|_| kind.is_item()) {
            Some(number) => {
                let list = *open.entry(parent).or_insert(lists.len());
                lists.extend((list == lists.len()).then(Vec::new));
                lists[list].push((id, number));
            }
            None if open.is_empty() => {}
            None => _ = open.remove(&parent),
        }
    }
    lists
}
