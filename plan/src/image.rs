//! A plan's images: which ones a text names, what counts as an image, and what a pasted one is called.

use std::{collections::BTreeSet, mem::take};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use crate::{
    refusal::{Code, Refusal},
    text,
};

pub const IMAGE_BYTES: usize = 10 << 20;
/// Over all of one plan's images.
pub const PLAN_IMAGE_BYTES: usize = 50 << 20;
pub const PLAN_IMAGES: usize = 200;
const PATH_BYTES: usize = 1_024;
/// A pasted image's name is this, the start of its digest, and an extension.
const PASTED: &str = "images/pasted-";
const DIGEST_DIGITS: usize = 16;
const EXTENSIONS: [&str; 6] = ["png", "jpeg", "gif", "webp", "avif", "svg"];

/// Its bytes decide, so that a paste never takes the place of another image.
pub fn pasted_name(bytes: &[u8]) -> Result<String, Refusal> {
    let extension = check(bytes)?.trim_start_matches("image/").trim_end_matches("+xml");
    Ok(format!("{PASTED}{:.DIGEST_DIGITS$}.{extension}", text::digest_of_parts([bytes])))
}

/// The names of pasted images in any text, such as JSON or a diff. They are safe to use as relative paths.
pub fn pasted_in(text: &str) -> BTreeSet<&str> {
    let name_at = |(at, _): (usize, &str)| {
        let (digits, rest) = text[at + PASTED.len()..].split_at_checked(DIGEST_DIGITS)?;
        let rest = rest.strip_prefix('.').filter(|_| digits.bytes().all(|it| it.is_ascii_hexdigit()))?;
        let extension = EXTENSIONS.into_iter().find(|it| rest.starts_with(it))?;
        Some(&text[at..text.len() - rest.len() + extension.len()])
    };
    text.match_indices(PASTED).filter_map(name_at).collect()
}

/// The local images that a text shows, outside code, spelled as the page will ask for them.
pub fn named_in(text: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    if !text.contains("![") && !text.contains("<img") {
        return paths;
    }
    let (mut in_code, mut html) = (false, String::new());
    for event in TextMergeStream::new(Parser::new_ext(text, Options::ENABLE_TABLES)) {
        match event {
            Event::Start(Tag::Image { dest_url, .. }) => paths.extend(local_path(&dest_url)),
            Event::InlineHtml(html) => paths.extend(sources(&html).filter_map(local_path)),
            Event::Html(line) => html.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => paths.extend(sources(&take(&mut html)).filter_map(local_path)),
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(words) if !in_code => paths.extend(spaced(&words).filter_map(local_path)),
            _ => {}
        }
    }
    paths
}

/// `![Login](login page.png)` is plain text to CommonMark, but the page draws it.
fn spaced(words: &str) -> impl Iterator<Item = &str> {
    words.split("![").skip(1).filter_map(|rest| {
        let (path, _) = rest.split_once(']')?.1.strip_prefix('(')?.split_once(')')?;
        path.contains(' ').then_some(path)
    })
}

/// The `src` of each `<img>`.
fn sources(html: &str) -> impl Iterator<Item = &str> {
    let values =
        html.split("<img").skip(1).filter_map(|tag| Some(tag.split('>').next()?.split_once("src=")?.1));
    values.filter_map(|rest| match rest.strip_prefix(['"', '\'']) {
        Some(quoted) => quoted.split(&rest[..1]).next(),
        None => rest.split([' ', '>', '\n']).next(),
    })
}

pub fn local_path(url: &str) -> Option<String> {
    let path = url.split(['?', '#']).next()?;
    let has_scheme = path.split('/').next()?.contains(':');
    if path.is_empty() || path.len() > PATH_BYTES || has_scheme || path.starts_with("//") {
        return None;
    }
    Some(percent_decode_str(path).decode_utf8().map_or_else(|_| path.into(), String::from))
}

pub fn check_size(bytes: usize) -> Result<(), Refusal> {
    if bytes <= IMAGE_BYTES {
        return Ok(());
    }
    Err(Code::TooLarge.because(format!("the image is {bytes} bytes; the limit is 10 MB")))
}

/// The media type of a file that may be stored as an image. Its bytes decide, never its name.
pub fn check(bytes: &[u8]) -> Result<&'static str, Refusal> {
    check_size(bytes.len())?;
    media_type(bytes)
        .ok_or_else(|| Code::InvalidInput.because("it is not a PNG, JPEG, GIF, WebP, AVIF or SVG image"))
}

fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |at: usize, magic: &[u8]| bytes.get(at..).is_some_and(|rest| rest.starts_with(magic));
    let kinds = [
        ("image/png", has(0, b"\x89PNG\r\n\x1a\n")),
        ("image/jpeg", has(0, b"\xff\xd8\xff")),
        ("image/gif", has(0, b"GIF87a") || has(0, b"GIF89a")),
        ("image/webp", has(0, b"RIFF") && has(8, b"WEBP")),
        ("image/avif", has(4, b"ftypavif") || has(4, b"ftypavis")),
        ("image/svg+xml", str::from_utf8(bytes).is_ok_and(is_svg)),
    ];
    kinds.into_iter().find_map(|(kind, matches)| matches.then_some(kind))
}

/// Whether the root element is `svg`; a web page with an icon in it is no image.
fn is_svg(text: &str) -> bool {
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while rest.starts_with("<?") || rest.starts_with("<!") {
        let end = if rest.starts_with("<!--") { "-->" } else { ">" };
        rest =
            rest.split_once(end).map_or("", |(_, after)| after.trim_start_matches([']', '>']).trim_start());
    }
    rest.starts_with("<svg")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_local_images_outside_code_are_named() {
        let text = "![a](a.png \"title\") ![b](<b 1.png>) ![c](c%201.png?raw=1#top) ![d](my d_1.png) ![e][ref]\n\
            [link](no.png) `![no](no 1.png)` ![no](https://a.example/no.png) ![no](//a.example/no.png)\n\
            ![no](data:image/png;base64,AA) ![no]()\n\n```\n![no](no.png) ![no](no 2.png)\n```\n\n[ref]: /e.svg";
        assert_eq!(Vec::from_iter(named_in(text)), ["/e.svg", "a.png", "b 1.png", "c 1.png", "my d_1.png"]);
        let html = "<p>\n<img width=9\n  src='f 1.png'>\n</p>\n\nA <img src=g.png> `<img src=no.png>` <script src=no.js>";
        assert_eq!(Vec::from_iter(named_in(html)), ["f 1.png", "g.png"]);
    }

    #[test]
    fn a_pasted_name_is_found_again_and_nothing_else_is() {
        let (gif, svg) = (pasted_name(b"GIF89a").unwrap(), pasted_name(b"<svg/>").unwrap());
        let text = format!(
            "![]({gif}) \"{svg}/../x\" images/pasted-../../../../etc/.png images/pasted-0123456789abcdef.sh \
             images/pasted-0123456789abcde中.png images/pasted-"
        );
        assert_eq!(pasted_in(&text), BTreeSet::from([&*gif, &*svg]));
    }

    #[test]
    fn bytes_decide_what_is_an_image() {
        let kind = |bytes: &[u8]| check(bytes).ok();
        assert_eq!(kind(b"RIFF\0\0\0\0WEBPVP8 "), Some("image/webp"));
        assert_eq!(kind(b"<?xml version=\"1.0\"?>\n<!-- a > b -->\n<svg/>"), Some("image/svg+xml"));
        for other in ["", "API_KEY=1", "<!doctype html><html><svg/>", "<!-- <svg/>"] {
            assert_eq!(kind(other.as_bytes()), None, "{other}");
        }
    }
}
