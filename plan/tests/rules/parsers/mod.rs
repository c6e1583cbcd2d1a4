//! What must hold of each parser, whatever the input. `scripts/fuzz` searches for inputs that fail;
//! the test here runs those in `tests/corpus`, which are its starting points and its findings.

mod drafts;
mod orders;
mod quotes;
mod task_lists;
mod wire;

pub type Check = fn(&[u8]);

pub const CHECKS: [(&str, Check); 5] = [
    ("drafts", drafts::check),
    ("orders", orders::check),
    ("quotes", quotes::check),
    ("task_lists", task_lists::check),
    ("wire", wire::check),
];

/// The texts in an input, parted by `§`. Missing ones are empty.
fn fields<const COUNT: usize>(input: &[u8]) -> [String; COUNT] {
    let input = String::from_utf8_lossy(input);
    let mut fields = input.splitn(COUNT, '§');
    std::array::from_fn(|_| fields.next().unwrap_or_default().into())
}

#[test]
fn every_input_of_the_corpus_passes() {
    for (parser, check) in CHECKS {
        let folder = format!("{}/tests/corpus/{parser}", env!("CARGO_MANIFEST_DIR"));
        for file in std::fs::read_dir(folder).unwrap() {
            let path = file.unwrap().path();
            println!("{}", path.display());
            check(&std::fs::read(path).unwrap());
        }
    }
}
