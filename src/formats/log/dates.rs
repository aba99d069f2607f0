//! Dates and times as Unix seconds. Without an offset they are taken as UTC.

use std::ops::Range;

use jiff::civil::{DateTime, Time};
use jiff::fmt::{strtime, temporal::Pieces};
use jiff::tz::Offset;

pub(super) const DAY_S: f64 = 86_400.0;

/// An ISO 8601 date and time.
pub(crate) fn iso(text: &str) -> Option<f64> {
    let strict = |text: &str| {
        let pieces = Pieces::parse(text).ok()?;
        Some(unix_s(pieces.date().to_datetime(pieces.time().unwrap_or_default()), pieces.to_numeric_offset()))
    };
    // ISO 8601 allows the hour 24 and any number of decimals, and STK writes both; jiff takes neither.
    strict(text).or_else(|| strict(&text.replace("T24:00", "T00:00")).map(|start_s| start_s + DAY_S)).or_else(|| {
        let (whole, fraction) = text.split_once('.')?;
        let (digits, offset) =
            fraction.split_at(fraction.find(|c: char| !c.is_ascii_digit()).unwrap_or(fraction.len()));
        strict(&format!("{whole}.{}{offset}", digits.get(..9)?))
    })
}

/// A date and time in ISO 8601, or in another spelling that can be read in only one way.
pub(super) fn unambiguous(text: &str) -> Option<f64> {
    const DATES: [&str; 7] = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"];
    const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];
    let text = text.strip_suffix("UTC").map_or(text, str::trim_end);
    iso(text).or_else(|| {
        // A year of two digits could be a day.
        let has_year = text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4);
        let mut patterns = DATES.iter().flat_map(|date| TIMES.map(|time| format!("{date} {time}")));
        if has_year { patterns.find_map(|pattern| by_pattern(text, &pattern)) } else { None }
    })
}

/// Whether a date and time ends in an offset, or says that it is in UTC.
pub(super) fn names_zone(text: &str) -> bool {
    text.split_once(':').is_some_and(|(_, rest)| rest.contains(['Z', 'z', '+', '-']) || rest.ends_with("UTC"))
}

/// A date and time as a `strptime` pattern describes it.
pub(super) fn by_pattern(text: &str, pattern: &str) -> Option<f64> {
    let parts = strtime::parse(pattern, text).ok()?;
    Some(unix_s(parts.to_datetime().ok()?, parts.offset()))
}

/// The last time that was read. Most rows are in the same minute as the one before, so only their seconds are new.
#[derive(Default)]
pub(super) struct LastMinute {
    text: Vec<u8>,
    seconds: Range<usize>,
    start_s: f64,
}

impl LastMinute {
    /// The time of `text`, if it differs from the last in no more than the digits of its seconds.
    #[inline]
    pub fn time_s(&self, text: &[u8]) -> Option<f64> {
        let Range { start, end } = self.seconds;
        let fits =
            text.len() == self.text.len() && text[..start] == self.text[..start] && text[end..] == self.text[end..];
        Some(self.start_s + seconds(fits.then(|| &text[start..end])?)?)
    }

    /// Remembers that `text` stands for `time_s`. Its seconds, if it has any, follow the minutes' two digits.
    pub fn learn(&mut self, text: &[u8], time_s: f64) {
        let Some(start) = memchr::memchr(b':', text).map(|at| at + 4).filter(|&at| text.get(at - 1) == Some(&b':'))
        else {
            return;
        };
        let end = start + text[start..].iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count();
        if let Some(seconds) = seconds(&text[start..end])
            && text.get(end) != Some(&b',')
        {
            text.clone_into(&mut self.text);
            (self.seconds, self.start_s) = (start..end, (time_s - seconds).round());
        }
    }
}

/// Two digits below 60, and up to nine decimals.
#[inline]
fn seconds(text: &[u8]) -> Option<f64> {
    let (tens, ones, decimals) = match text {
        [tens @ b'0'..=b'5', ones] => (tens, ones, &[][..]),
        [tens @ b'0'..=b'5', ones, b'.', decimals @ ..] if (1..=9).contains(&decimals.len()) => (tens, ones, decimals),
        _ => return None,
    };
    let add = |sum: i64, &digit: &u8| digit.is_ascii_digit().then(|| 10 * sum + i64::from(digit - b'0'));
    let whole = [tens, ones].into_iter().chain(decimals).try_fold(0, add)?;
    Some(whole as f64 / 10i64.pow(decimals.len() as u32) as f64)
}

/// Seconds since midnight, from hours, minutes and seconds.
pub(super) fn time_of_day(text: &str) -> Option<f64> {
    // "12:30" could as well be minutes and seconds, so all three are needed.
    let time = Time::strptime("%H:%M:%S%.f", text).or_else(|_| Time::strptime("%I:%M:%S%.f %p", text)).ok()?;
    Some(time.duration_since(Time::midnight()).as_secs_f64())
}

fn unix_s(moment: DateTime, offset: Option<Offset>) -> f64 {
    const UNIX_EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    moment.duration_since(UNIX_EPOCH).as_secs_f64() - f64::from(offset.map_or(0, Offset::seconds))
}
