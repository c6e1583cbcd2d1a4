//! Standard input, without the lines that would take too much memory to parse.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use planseat_plan::{Refusal, limits};
use rmcp::model::RequestId;
use serde::Deserialize;
use tokio::{io::AsyncRead, sync::mpsc};
use tokio_util::io::StreamReader;

const BUFFER_BYTES: usize = 64 << 10;

/// A request that was not parsed.
pub struct Refused {
    pub id: RequestId,
    pub is_tool_call: bool,
    pub refusal: Refusal,
}

impl Refused {
    /// None for a notification, or a line that is no request at all.
    fn of(line: &[u8], refusal: Refusal) -> Option<Self> {
        #[derive(Deserialize)]
        struct Request<'a> {
            #[serde(borrow)]
            id: &'a serde_json::value::RawValue,
            method: String,
        }
        let Request { id, method } = serde_json::from_slice(line).ok()?;
        limits::check_json(id.get().as_bytes()).ok()?;
        Some(Self { id: serde_json::from_str(id.get()).ok()?, is_tool_call: method == "tools/call", refusal })
    }
}

pub fn checked_stdin() -> (Box<dyn AsyncRead + Send + Unpin>, mpsc::Receiver<Refused>) {
    let ((pass, mut passed), (refuse, refused)) = (mpsc::channel(1), mpsc::channel(1));
    std::thread::spawn(move || sort_lines(&pass, &refuse));
    let pieces = futures_util::stream::poll_fn(move |context| passed.poll_recv(context));
    (Box::new(StreamReader::new(pieces)), refused)
}

fn sort_lines(
    pass: &mpsc::Sender<io::Result<Cursor<Vec<u8>>>>,
    refuse: &mpsc::Sender<Refused>,
) -> Option<()> {
    let mut stdin = BufReader::with_capacity(BUFFER_BYTES, io::stdin().lock());
    // The transport drops and answers a line that is too long, so its pieces go on unchecked.
    let mut is_too_long = false;
    loop {
        let (mut piece, most) =
            (Vec::new(), if is_too_long { BUFFER_BYTES } else { limits::TRANSPORT_BYTES + 1 });
        stdin.by_ref().take(most as u64).read_until(b'\n', &mut piece).ok().filter(|read| *read > 0)?;
        is_too_long |= piece.len() > limits::TRANSPORT_BYTES;
        let checked = if is_too_long { Ok(()) } else { limits::check_json(&piece) };
        is_too_long &= !piece.ends_with(b"\n");
        match checked.map_err(|refusal| Refused::of(&piece, refusal)) {
            Ok(()) => pass.blocking_send(Ok(Cursor::new(piece))).ok()?,
            Err(Some(refused)) => refuse.blocking_send(refused).ok()?,
            Err(None) => {}
        }
    }
}
