//! A zone's floor and ceiling, from its properties. What is not certain is left open, with the reason.

use std::mem::discriminant;

use serde_json::Value;

use super::keys::{Key, Member, Side, hinted_side, members_of, mentions_height, number_in, quoted};
use crate::formats::words::{FOOT_M, is_among, length, unit_m, words_of};
use crate::geodesy::Height;
use crate::safety::Zone;

const FLIGHT_LEVEL_M: f64 = 100.0 * FOOT_M;
/// Two statements of one height may differ by the rounding of a foot or a metre.
const ROUNDING_M: f64 = 0.6;

/// A floor or a ceiling.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Bound {
    #[default]
    Unstated,
    Unlimited,
    At(Height),
    /// The furthest out that it may be, and why it is not known.
    Doubtful(Option<Height>, String),
}

impl Bound {
    pub fn unknown(why: String) -> Self {
        Self::Doubtful(None, why)
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::Unstated { other } else { self }
    }

    /// Whether both say the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::At(a), Self::At(b)) => rise_m(*a, *b).is_some_and(|rise_m| rise_m.abs() <= ROUNDING_M),
            _ => self == other,
        }
    }

    fn widest(&self) -> Option<Height> {
        match *self {
            Self::At(height) => Some(height),
            Self::Doubtful(height, _) => height,
            Self::Unstated | Self::Unlimited => None,
        }
    }

    fn doubt(&self) -> Option<String> {
        if let Self::Doubtful(_, why) = self { Some(why.clone()) } else { None }
    }
}

/// How far `to` is above `from`, if both count from the same reference.
pub(super) fn rise_m(from: Height, to: Height) -> Option<f64> {
    let level_m = |height: Height| height.above_ellipsoid_m(0.0, 0.0, 0.0);
    (discriminant(&from) == discriminant(&to)).then(|| level_m(to) - level_m(from))
}

#[derive(Clone, Debug, Default)]
pub(super) struct Heights {
    pub floor: Bound,
    pub ceiling: Bound,
    /// A doubt that counts only if nothing states the ceiling, such as prose that speaks of a height.
    pub remark: Option<String>,
    /// Whether a height had no reference.
    pub assumes_ground: bool,
}

/// What a floor or ceiling leaves to be assumed, and what it says otherwise.
#[derive(Clone, Copy, Default)]
struct Wording {
    assumes_metres: bool,
    assumes_ground: bool,
    has_feet: bool,
    /// Whether it counts from sea level or the ellipsoid.
    has_datum: bool,
}

impl Heights {
    pub fn of(members: &[Member]) -> Self {
        let keys: Vec<_> = members.iter().map(|&member| (Key::of(member.0), member)).collect();
        let others = || keys.iter().filter(|(key, _)| key.is_none()).map(|&(_, member)| member);
        let read = |side| {
            let mut wording = Wording::default();
            let bound = match others().find_map(|member| unread_height(member, side)) {
                Some(member) => Bound::unknown(unread(member)),
                None => bound(side, &keys, &mut wording).unwrap_or_else(Bound::unknown),
            };
            (bound, wording)
        };
        let ((floor, lower), (ceiling, upper)) = (read(Side::Lower), read(Side::Upper));
        let beside = |bound, own: Wording, other: Wording| {
            let may_follow = (own.assumes_metres && other.has_feet) || (own.assumes_ground && other.has_datum);
            let why = "only one of its two limits names a unit or reference, which may be meant for both";
            if may_follow { Bound::unknown(why.into()) } else { bound }
        };
        let (floor, ceiling) = (beside(floor, lower, upper), beside(ceiling, upper, lower));
        let mut heights =
            Self { floor, ceiling, remark: None, assumes_ground: lower.assumes_ground || upper.assumes_ground };
        if heights.ceiling == Bound::Unstated {
            heights.remark = others().find(|(_, value)| value.as_str().is_some_and(mentions_height)).map(unread);
        }
        heights
    }

    /// These, and what they leave unstated from `outer`.
    pub fn or(self, outer: &Self) -> Self {
        Self {
            floor: self.floor.or(outer.floor.clone()),
            ceiling: self.ceiling.or(outer.ceiling.clone()),
            remark: self.remark.or(outer.remark.clone()),
            assumes_ground: self.assumes_ground || outer.assumes_ground,
        }
    }

    /// A zone with these heights, and without a name or shape.
    pub fn zone(&self) -> Zone {
        let (floor, ceiling) = (self.floor.widest(), self.ceiling.widest());
        if floor.zip(ceiling).and_then(|(floor, ceiling)| rise_m(floor, ceiling)).is_some_and(|rise_m| rise_m <= 0.0) {
            let height_doubt = Some("its upper limit is not above its lower limit".into());
            return Zone { height_doubt, ..Zone::default() };
        }
        let remark = if self.ceiling == Bound::Unstated { self.remark.clone() } else { None };
        Zone { floor, ceiling, height_doubt: self.floor.doubt().or(self.ceiling.doubt()).or(remark), ..Zone::default() }
    }
}

fn unread(member: Member) -> String {
    format!("{} is not read as a height", quoted(member))
}

/// The member, or one within it, that looks like this side's height.
fn unread_height(member @ (key, value): Member, side: Side) -> Option<Member> {
    fn looks_like_height(value: &Value) -> bool {
        match value {
            Value::String(text) => {
                let starts_as_number = text.trim_start_matches([' ', '-', '<', '>']).starts_with(char::is_numeric);
                starts_as_number || mentions_height(text)
            }
            Value::Array(items) => items.iter().any(looks_like_height),
            Value::Object(members) => members.values().any(looks_like_height),
            other => other.is_number(),
        }
    }
    let within = |object| members_of(object).into_iter().find_map(|member| unread_height(member, side));
    match value {
        _ if hinted_side(key) == Some(side) && looks_like_height(value) => Some(member),
        Value::Array(items) => items.iter().find_map(within),
        _ => within(value),
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Reference {
    Ground,
    Sea,
    Ellipsoid,
    /// The level at which the air has the standard pressure.
    Pressure,
    Unlimited,
}

fn reference_named(word: &str) -> Option<Reference> {
    let references = [
        ("agl sfc gnd asfc surface ground aal hei", Reference::Ground),
        ("amsl msl asl alt egm96 absolute", Reference::Sea),
        ("wgs84 w84 hae", Reference::Ellipsoid),
        ("std", Reference::Pressure),
        ("unl unltd unlim unlimited", Reference::Unlimited),
    ];
    references.iter().find(|(words, _)| is_among(word, words)).map(|reference| reference.1)
}

fn word_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase())
}

fn flag_in(value: &Value) -> Option<bool> {
    match word_of(value).as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

fn unit_of(value: &Value) -> Option<f64> {
    let word = word_of(value);
    if word == "fl" { Some(FLIGHT_LEVEL_M) } else { unit_m(&word).filter(|unit_m| *unit_m <= 1.0) }
}

fn reference_of(value: &Value) -> Option<Reference> {
    reference_named(&abbreviated(&word_of(value)))
}

fn abbreviated(text: &str) -> String {
    let phrases =
        [("above ground level", "agl"), ("above ground", "agl"), ("above sea level", "amsl"), ("sea level", "amsl")];
    phrases.iter().fold(text.replace(['(', ')'], ""), |text, (phrase, word)| text.replace(phrase, word))
}

/// What a height's own value says.
#[derive(Default)]
struct Stated {
    amount: f64,
    unit_m: Option<f64>,
    reference: Option<Reference>,
}

impl Stated {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Self::of_text(&text.trim().to_lowercase()),
            Value::Object(_) => Self::of_object(value),
            _ => Some(Self { amount: value.as_f64()?, ..Self::default() }),
        }
    }

    /// `surface`, `400' agl`, `120 m above ground`, `fl 65`.
    fn of_text(text: &str) -> Option<Self> {
        if let Some(reference @ (Reference::Ground | Reference::Unlimited)) = reference_named(text) {
            return Some(Self { amount: 0.0, unit_m: None, reference: Some(reference) });
        } else if let Some(level) = text.strip_prefix("fl").or(text.strip_suffix("fl")) {
            return Some(Self { amount: level.trim().parse().ok()?, unit_m: Some(FLIGHT_LEVEL_M), reference: None });
        }
        let text = abbreviated(text);
        let mut splits = text.char_indices().rev().take("unlimited".len()).map(|(at, _)| text.split_at(at));
        let with_reference = splits.find_map(|(amount, word)| Some((length(amount)?, Some(reference_named(word)?))));
        let ((amount, unit_m), reference) = with_reference.or_else(|| Some((length(&text)?, None)))?;
        Some(Self { amount, unit_m, reference })
    }

    /// OpenAIP's `{"value": 500, "unit": "FT", "referenceDatum": "GND"}`, also with its numeric codes.
    fn of_object(object: &Value) -> Option<Self> {
        let mut stated = Self { amount: number_in(&object["value"])?, ..Self::default() };
        for (key, value) in members_of(object).into_iter().filter(|(key, _)| *key != "value") {
            match (Key::of(key)?, value.as_u64()) {
                (Key::Unit(None), Some(0)) => stated.unit_m = Some(1.0),
                (Key::Unit(None), Some(1)) => stated.unit_m = Some(FOOT_M),
                (Key::Unit(None), Some(6)) => stated.unit_m = Some(FLIGHT_LEVEL_M),
                (Key::Unit(None), _) => stated.unit_m = Some(unit_of(value)?),
                (Key::Reference(None), Some(0)) => stated.reference = Some(Reference::Ground),
                (Key::Reference(None), Some(1)) => stated.reference = Some(Reference::Sea),
                (Key::Reference(None), Some(2)) => stated.reference = Some(Reference::Pressure),
                (Key::Reference(None), _) => stated.reference = Some(reference_of(value)?),
                _ => return None,
            }
        }
        Some(stated)
    }
}

/// A height's unit or reference, as other members than its own give it.
struct Qualifier<'a, T> {
    /// The member for this side, or else for both.
    given: Option<(Member<'a>, Option<T>)>,
    /// A member of unknown meaning whose value would change the height.
    stray: Option<Member<'a>>,
}

impl<'a, T: Copy + PartialEq> Qualifier<'a, T> {
    fn find(
        keys: &[(Option<Key>, Member<'a>)],
        wanted: [Key; 2],
        read: fn(&Value) -> Option<T>,
        is_telling: impl Fn(&str, T) -> bool,
    ) -> Result<Self, String> {
        let with = |key: Option<Key>| keys.iter().filter(move |own| own.0 == key).map(|own| own.1);
        let key = wanted.into_iter().find(|&key| with(Some(key)).next().is_some()).unwrap_or(wanted[0]);
        let mut all = with(Some(key)).map(|member| (member, read(member.1)));
        let given = all.next();
        if let Some((first, meaning)) = given
            && let Some((other, _)) = all.find(|other| other.1 != meaning)
        {
            return Err(contradiction(first, other));
        }
        let is_stray = |&(key, value): &Member| match flag_in(value) {
            // As in `amsl: true` and `metres: false`.
            Some(is_set) => {
                words_of(key).into_iter().filter_map(|word| read(&word.into())).any(|it| is_telling(key, it) == is_set)
            }
            None => value.is_string() && read(value).is_some_and(|it| is_telling(key, it)),
        };
        Ok(Self { given, stray: with(None).find(is_stray) })
    }

    /// What all that speak of `height` agree on. `own` is what its key and its value say.
    fn settle(&self, height: Member, own: [Option<T>; 2]) -> Result<Option<T>, String> {
        let own = match own {
            [Some(by_key), Some(by_value)] if by_key != by_value => return Err(unread(height)),
            [by_key, by_value] => by_key.or(by_value),
        };
        match (own, self.given, self.stray) {
            (Some(own), Some((other, Some(given))), _) if own != given => Err(contradiction(height, other)),
            (Some(known), ..) | (None, Some((_, Some(known))), _) => Ok(Some(known)),
            (None, Some((other, None)), _) | (None, None, Some(other)) => {
                Err(format!("{} is not read as a unit or reference", quoted(other)))
            }
            (None, None, None) => Ok(None),
        }
    }
}

fn contradiction(a: Member, b: Member) -> String {
    format!("{} and {} contradict each other", quoted(a), quoted(b))
}

/// What the known keys say of one side, or why that is in doubt.
fn bound(side: Side, keys: &[(Option<Key>, Member)], wording: &mut Wording) -> Result<Bound, String> {
    let is_of_side = |key: &Option<Key>| matches!(key, Some(Key::Height { side: own, .. }) if *own == side);
    if !keys.iter().any(|(key, _)| is_of_side(key)) {
        return Ok(Bound::Unstated);
    }
    let units = Qualifier::find(keys, [Key::Unit(Some(side)), Key::Unit(None)], unit_of, |_, unit_m| unit_m == FOOT_M)?;
    let reference_keys = [Key::Reference(Some(side)), Key::Reference(None)];
    // WGS84 alone is more often the datum of the outline.
    let is_datum = |key: &str, reference| {
        reference == Reference::Sea || (reference == Reference::Ellipsoid && hinted_side(key).is_some())
    };
    let references = Qualifier::find(keys, reference_keys, reference_of, is_datum)?;
    // The FAA's facility maps are in feet above the ground, also where their column of units was left out.
    let is_facility_map = keys.iter().any(|(_, (key, _))| key.to_lowercase().starts_with("apt1_"));
    let mut found: Option<(Bound, Member)> = None;
    for &(key, member) in keys.iter().filter(|(key, _)| is_of_side(key)) {
        let Some(Key::Height { unit, reference, is_bare_value, .. }) = key else { continue };
        let stated = Stated::of(member.1).ok_or_else(|| unread(member))?;
        let bound = match stated.reference {
            Some(Reference::Unlimited) if side == Side::Upper => Bound::Unlimited,
            Some(Reference::Ground) if stated.amount == 0.0 => Bound::At(Height::AboveGround(0.0)),
            _ => {
                let reference = references.settle(member, [reference.and_then(reference_named), stated.reference])?;
                let unit_m = units.settle(member, [unit.and_then(unit_m), stated.unit_m])?;
                let is_flight_level = unit_m == Some(FLIGHT_LEVEL_M);
                let is_open = stated.amount != 0.0 && !is_flight_level && !is_facility_map;
                wording.assumes_ground |= is_open && reference.is_none();
                wording.assumes_metres |= is_open && unit_m.is_none();
                wording.has_feet |= unit_m == Some(FOOT_M);
                wording.has_datum |= matches!(reference, Some(Reference::Sea | Reference::Ellipsoid));
                // The unit cannot be guessed: aviation leaves out feet, as in "1200 MSL", and others leave out metres.
                let is_plain = !is_bare_value && stated.reference.is_none();
                let usual_m = if is_facility_map { FOOT_M } else { 1.0 };
                let unit_m = unit_m.or((is_plain || stated.amount == 0.0).then_some(usual_m));
                let reference = if is_flight_level { Some(Reference::Pressure) } else { reference };
                match (reference, unit_m) {
                    (Some(Reference::Unlimited), _) if side == Side::Upper => Bound::Unlimited,
                    (_, None) => return Err(format!("{} has no unit", quoted(member))),
                    (_, Some(unit_m)) => placed(side, stated.amount * unit_m, reference, member),
                }
            }
        };
        match &found {
            Some((first, other)) if !first.agrees_with(&bound) => return Err(contradiction(*other, member)),
            Some(_) => {}
            None => found = Some((bound, member)),
        }
    }
    Ok(found.map_or(Bound::Unstated, |(bound, _)| bound))
}

fn placed(side: Side, metres: f64, reference: Option<Reference>, member: Member) -> Bound {
    // Files write -1 or -9998 for "unknown", and some a ceiling of 0 above the sea.
    let is_placeholder = match (side, reference) {
        (Side::Lower, _) => metres < -500.0,
        (Side::Upper, None | Some(Reference::Ground)) => metres < 0.0,
        (Side::Upper, _) => metres <= 0.0,
    };
    match reference {
        _ if is_placeholder || !metres.is_finite() || metres > 1e8 => Bound::unknown(unread(member)),
        None | Some(Reference::Ground) => Bound::At(Height::AboveGround(metres)),
        Some(Reference::Sea) => Bound::At(Height::AboveSeaLevel(metres)),
        Some(Reference::Ellipsoid) => Bound::At(Height::AboveEllipsoid(metres)),
        Some(Reference::Unlimited) => Bound::unknown(unread(member)),
        Some(Reference::Pressure) => {
            // The lowest that a flight level can be: in air 55 K colder than the standard, at 925 hPa. Without this
            // bound, the airways over a country would put every show there in doubt.
            let lowest = (side == Side::Lower).then_some(Height::AboveSeaLevel(0.8 * metres - 750.0));
            let why = format!("{} is a flight level, whose height depends on the weather", quoted(member));
            Bound::Doubtful(lowest, why)
        }
    }
}
