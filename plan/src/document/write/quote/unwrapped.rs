//! A text with its line wrapping taken out, so that quotes match however their lines are broken.

use crate::text::{Bytes, diff};

pub struct Unwrapped {
    pub text: String,
    /// Each line break with the spaces and `>` signs around it, and what stands for it in `text`.
    joints: Vec<(Bytes, Bytes)>,
}

impl Unwrapped {
    pub fn of(raw: &str) -> Self {
        let (mut text, mut joints) = (String::with_capacity(raw.len()), Vec::new());
        let mut done = 0;
        while let Some(newline) = raw[done..].find('\n').map(|offset| done + offset) {
            let line = raw[done..newline].trim_end_matches([' ', '\t']);
            let rest = raw[newline..].trim_start_matches(['\n', ' ', '\t', '>']);
            let joint = done + line.len()..raw.len() - rest.len();
            let stand_in = if raw[joint.clone()].matches('\n').nth(1).is_some() {
                "\n\n"
            } else if line.ends_with(diff::is_unspaced) && rest.starts_with(diff::is_unspaced) {
                ""
            } else {
                " "
            };
            text.push_str(line);
            done = joint.end;
            joints.push((joint, text.len()..text.len() + stand_in.len()));
            text.push_str(stand_in);
        }
        text.push_str(&raw[done..]);
        Self { text, joints }
    }

    pub fn joints(&self) -> Vec<Bytes> {
        self.joints.iter().map(|(raw, _)| raw.clone()).collect()
    }

    /// From an offset in `text` to one in the original.
    pub fn raw(&self, offset: usize) -> usize {
        let passed = self.joints.partition_point(|(_, flat)| flat.start < offset);
        self.joints[..passed].last().map_or(offset, |(raw, flat)| raw.end + offset.saturating_sub(flat.end))
    }

    /// From an offset in the original to one in `text`.
    pub fn flat(&self, offset: usize) -> usize {
        let passed = self.joints.partition_point(|(raw, _)| raw.start < offset);
        self.joints[..passed].last().map_or(offset, |(raw, flat)| flat.end + offset.saturating_sub(raw.end))
    }
}
