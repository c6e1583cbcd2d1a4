//! Merges a row cell by cell, where one side has added, removed or reordered its table's columns.

use super::versions::{SIDES, pick};

/// The table's first lines and the row, each in the base, the current text and the proposal. None if no side
/// or both changed the columns, if both changed one cell, or if an edited cell has no column left.
pub fn merge_row(heads: [&str; 3], rows: [&str; 3]) -> Option<String> {
    let names = heads.map(|head| -> Vec<&str> {
        head.lines().next().unwrap_or_default().split('|').map(str::trim).collect()
    });
    let cells = rows.map(|row| -> Vec<&str> { row.split('|').collect() });
    let is_regular = |text: usize| names[text].len() == cells[text].len() && !rows[text].contains("\\|");
    let [changed, kept] = match SIDES.map(|side| names[side + 1] == names[0]) {
        [false, true] => [1, 2],
        [true, false] => [2, 1],
        _ => return None,
    };
    if !(0..3).all(is_regular) {
        return None;
    }
    let only = |text: usize, name: &str| {
        let first = names[text].iter().position(|it| *it == name);
        first.filter(|_| first == names[text].iter().rposition(|it| *it == name))
    };
    let mut merged: Vec<String> = cells[changed].iter().map(|cell| (*cell).into()).collect();
    for (column, name) in names[0].iter().enumerate() {
        let [old, edited] = [0, kept].map(|text| cells[text][column].trim());
        if old == edited {
            continue;
        }
        let target = only(0, name).and(only(changed, name))?;
        let there = cells[changed][target].trim();
        if pick(old, there, edited) != edited {
            return None;
        }
        merged[target] = cells[kept][column].into();
    }
    Some(merged.join("|"))
}
