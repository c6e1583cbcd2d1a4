//! Tokens and the codes in links. They are too random to guess, so a plain digest protects them.

use planseat_plan::text::digest;

// The prefixes are for people and secret scanners; the store alone says what a secret is good for.
pub const USER: &str = "psu";
pub const SEAT: &str = "psa";
pub const SIGN_IN: &str = "psi";
pub const SHARE: &str = "pss";

pub struct Secret {
    pub text: String,
    pub digest: String,
}

impl Secret {
    pub fn new(prefix: &str) -> Self {
        let text = format!("{prefix}_{}", hex::encode(rand::random::<[u8; 24]>()));
        Self { digest: digest(&text), text }
    }
}
