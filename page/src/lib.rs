//! The built page, embedded in the binary.

use include_dir::{Dir, include_dir};

static BUILT: Dir<'_> = include_dir!("$PLANSEAT_PAGE");

pub struct Asset {
    pub bytes: &'static [u8],
    /// Only for what every plan's page loads.
    pub gzipped: Option<&'static [u8]>,
    pub media_type: &'static str,
}

/// A script, style sheet or font. Its name holds a hash of its content.
pub fn asset(name: &str) -> Option<Asset> {
    let bytes = BUILT.get_file(format!("assets/{name}"))?.contents();
    let gzipped = BUILT.get_file(format!("assets/{name}.gz")).map(|file| file.contents());
    Some(Asset { bytes, gzipped, media_type: mime_guess::from_path(name).first_raw()? })
}

/// What an exported file carries in it.
pub fn for_export(name: &str) -> Option<&'static [u8]> {
    Some(BUILT.get_file(format!("export/{name}"))?.contents())
}

/// The page's HTML. The nonce lets the editor add its style sheets under a strict CSP.
pub fn html(nonce: &str) -> Option<String> {
    Some(BUILT.get_file("index.html")?.contents_utf8()?.replace("__NONCE__", nonce))
}
