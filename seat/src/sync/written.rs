//! The last texts that a seat wrote to the file, and which of them nobody has read.

use std::collections::VecDeque;

use planseat_repo::Reads;

/// Each keeps a file open. Nobody begins to read one that was replaced so long ago.
const WATCHED: usize = 3;
const REMEMBERED: usize = 64;

/// Digests, newest first.
#[derive(Default)]
pub struct Written {
    watched: VecDeque<(String, Reads)>,
    unread: VecDeque<String>,
}

impl Written {
    pub fn add(&mut self, digest: &str, reads: Reads) {
        self.watched.retain(|(earlier, _)| earlier != digest);
        self.unread.retain(|earlier| earlier != digest);
        self.watched.push_front((digest.into(), reads));
        for (digest, _) in
            self.watched.drain(WATCHED.min(self.watched.len())..).filter(|(_, reads)| reads.are_none())
        {
            self.unread.push_front(digest);
        }
        self.unread.truncate(REMEMBERED);
    }

    pub fn unread(&self) -> Vec<String> {
        let watched = self.watched.iter().filter(|(_, reads)| reads.are_none()).map(|(digest, _)| digest);
        watched.chain(&self.unread).cloned().collect()
    }
}
