//! Measuring and wrapping text.

use crate::font;

/// Room to spare, for viewers that put a wider font in the place of ours.
const SLACK: f64 = 1.065;

fn width(text: &str, size: f64) -> f64 {
    (font::width(text) * size * SLACK).floor()
}

/// Text that is broken into lines.
pub struct Paragraph {
    lines: Vec<String>,
    pub size: f64,
}

impl Paragraph {
    /// Wraps `text` to `room`. What does not fit in `max_lines` gives way to an ellipsis.
    pub fn new(text: &str, size: f64, room: f64, max_lines: usize) -> Self {
        // XML has no way to write control characters.
        let is_gap = |c: char| c == ' ' || c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
        let text: String = text.chars().take(600).collect();
        let text = Vec::from_iter(text.split(is_gap).filter(|word| !word.is_empty())).join(" ");
        let mut lines = wrap(&text, size, room, max_lines);
        // Narrower lines, as long as there are no more of them, leave no word stranded at the end.
        for tenths in (5..10).rev().filter(|_| width(&text, size) > room) {
            let narrower = wrap(&text, size, room * f64::from(tenths) / 10.0, lines.len());
            if narrower.join(" ") != text {
                break;
            }
            lines = narrower;
        }
        Self { lines, size }
    }

    /// Each line, and how far its anchor lies from the top. The last tenth centres capitals and digits.
    pub fn placed_lines(&self) -> impl Iterator<Item = (&String, f64)> {
        let offset = |index| (index as f64 + 0.5) * self.line_height() + 0.1 * self.size;
        self.lines.iter().zip((0..).map(offset))
    }

    pub fn line_height(&self) -> f64 {
        1.3 * self.size
    }

    pub fn height(&self) -> f64 {
        self.lines.len() as f64 * self.line_height()
    }

    pub fn width(&self) -> f64 {
        self.lines.iter().map(|line| width(line, self.size)).fold(0.0, f64::max)
    }
}

fn wrap(text: &str, size: f64, room: f64, max_lines: usize) -> Vec<String> {
    let mut rest = text;
    let mut lines = Vec::new();
    while !rest.is_empty() && lines.len() < max_lines {
        let fitting = longest_start(rest, size, room);
        let (line, after) = if fitting == rest.len() {
            (rest.to_string(), "")
        } else if lines.len() + 1 == max_lines {
            (format!("{}…", &rest[..longest_start(rest, size, room - size)]), "")
        } else {
            // "k = 1" stays on one line.
            let is_break = |&at: &usize| {
                at <= fitting && !rest[..at].ends_with('=') && !rest[at..].starts_with(" =")
            };
            let end = rest.rmatch_indices(' ').map(|(at, _)| at).find(is_break).unwrap_or(fitting);
            (rest[..end].to_string(), rest[end..].trim_start())
        };
        lines.push(line);
        rest = after;
    }
    lines
}

/// The length in bytes of the longest start of `text` that fits. It has at least one character.
fn longest_start(text: &str, size: f64, room: f64) -> usize {
    if width(text, size) <= room {
        return text.len();
    }
    let ends = Vec::from_iter(text.char_indices().map(|(at, c)| at + c.len_utf8()));
    ends[ends.partition_point(|&end| width(&text[..end], size) <= room).saturating_sub(1)]
}
