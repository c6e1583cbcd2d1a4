//! Why an alias cannot be used or saved.

use std::path::PathBuf;

use planseat_plan::{Code, Refusal};

use super::AliasName;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    File(#[from] Refusal),
    #[error("{} has no model {name}; add it with `planseat models add {name} --api API --url URL --model NAME`", path.display())]
    Unknown { path: PathBuf, name: AliasName, known: Vec<String> },
    #[error("{name} is already a model; pass --force to replace it")]
    Taken { name: AliasName },
    #[error("model {name}: {problem}")]
    Invalid { name: AliasName, problem: String },
    #[error("{name} needs a key, but {problem}; export the key in it and try again")]
    NoKey { name: AliasName, problem: String },
}

impl From<ConfigError> for Refusal {
    fn from(error: ConfigError) -> Self {
        let invalid = Code::InvalidInput.because(error.to_string());
        match error {
            ConfigError::File(refusal) => refusal,
            ConfigError::Unknown { known, .. } if !known.is_empty() => {
                invalid.hint(format!("Add it, or use one of these: {}.", known.join(", ")))
            }
            ConfigError::Unknown { .. } => invalid.hint("`planseat models add --help` has examples."),
            ConfigError::Taken { .. } => invalid.hint("`planseat models` lists the names in use."),
            ConfigError::NoKey { .. } => invalid.hint("A seat takes the key from the shell that starts it."),
            ConfigError::Invalid { .. } => {
                invalid.hint("Correct that; `planseat models` shows the file and checks each alias in it.")
            }
        }
    }
}

pub(super) fn invalid(name: &AliasName, problem: impl ToString) -> ConfigError {
    ConfigError::Invalid { name: name.clone(), problem: problem.to_string().trim().replace('\n', " ") }
}
