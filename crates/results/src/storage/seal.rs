//! How a figure shows that it is ours, wherever it lies and whatever else was deleted.
//!
//! Each picture carries a seal: a hash of its name and its content. One that the user has made,
//! edited or copied under another name has no seal that fits, and so is never replaced or removed.

use std::path::Path;

/// A PNG ends with an empty chunk of this many bytes, and the seal goes before it.
const PNG_END: usize = 12;

/// Whether a file of this name is a picture.
pub fn is_picture(name: &str) -> bool {
    [".svg", ".png", ".pdf"].iter().any(|ending| name.ends_with(ending))
}

/// The picture with its seal.
pub fn sealed(name: &str, picture: &[u8]) -> Vec<u8> {
    let hash = xxhash_rust::xxh3::xxh3_64(&[name.as_bytes(), picture].concat());
    if name.ends_with(".svg") {
        return [picture, format!("<!-- repro {hash:016x} -->\n").as_bytes()].concat();
    }
    if name.ends_with(".pdf") {
        return [picture, format!("\n% repro {hash:016x}\n%%EOF\n").as_bytes()].concat();
    }
    let text = format!("Software\0repro {hash:016x}");
    let chunk = [b"tEXt", text.as_bytes()].concat();
    let [length, checksum] = [text.len() as u32, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
    let (body, end) = picture.split_at(picture.len().saturating_sub(PNG_END));
    [body, &length, &chunk, &checksum, end].concat()
}

/// Whether the picture `name` in `folder` is as it was sealed.
pub fn is_sealed(folder: &Path, name: &str) -> bool {
    let content = read(folder, name);
    let seal_length = sealed(name, b"").len();
    let end = if name.ends_with(".png") { PNG_END } else { 0 };
    content.len().checked_sub(seal_length + end).is_some_and(|start| {
        sealed(name, &[&content[..start], &content[start + seal_length..]].concat()) == content
    })
}

/// Whether the picture `name` in `folder` is as some release of ours wrote it.
pub fn is_ours(folder: &Path, name: &str) -> bool {
    is_sealed(folder, name) || predates_seals(folder, name)
}

/// Whether the picture is laid out as those of releases up to 0.2.0, which have no seal.
fn predates_seals(folder: &Path, name: &str) -> bool {
    const SVG_HEAD: &str = r#" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round">
<rect width="#;
    const INK: [u8; 3] = [0x22; 3];
    let content = read(folder, name);
    if let Ok(svg) = std::str::from_utf8(&content) {
        return svg.starts_with("<svg ") && svg.contains(SVG_HEAD) && svg.ends_with("</svg>\n");
    }
    // Straight after the header comes a palette, which starts with white and holds our ink.
    let has_text = content.windows(4).rev().take(64).any(|bytes| bytes == b"tEXt");
    let palette = content.get(37..).and_then(|rest| rest.strip_prefix(b"PLTE\xff\xff\xff"));
    !has_text && palette.is_some_and(|colours| colours.chunks(3).take(255).any(|rgb| rgb == INK))
}

/// The content of a plain file, or nothing. Git may have given an SVG file Windows line ends.
fn read(folder: &Path, name: &str) -> Vec<u8> {
    let mut content = common::files::read_if_plain(&folder.join(name)).unwrap_or_default();
    if name.ends_with(".svg") {
        content.retain(|&byte| byte != b'\r');
    }
    content
}
