//! Carrying changes into TOML that a person wrote, so that its comments, order and spelling stay.

use toml_edit::visit_mut::{VisitMut, visit_table_mut};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, RawString, Table, TableLike, Value};

/// Marks a line of which only the comment is to stay. Valid TOML holds no such character.
const RETIRED: char = '\0';
/// The other spelling that a key may have.
const ALIASES: [(&str, &str); 1] = [("colour", "color")];

/// `old`, changed to mean what `new` does; `None` if that cannot be done.
///
/// `plain` gives a text as the program would write it, if it is valid. What is the same in the plain forms of `old`
/// and `new` is not touched, so a default that was spelled out stays, and so does `"gold"` for `"#ffd700"`.
pub(super) fn merged(old: &str, new: &str, plain: impl Fn(&str) -> Option<String>) -> Option<String> {
    let (meaning, mut new) = (plain(new)?, new.parse::<DocumentMut>().ok()?);
    Unplace.visit_document_mut(&mut new);
    let has_crlf = old.contains("\r\n");
    let old = upgraded(old.replace("\r\n", "\n").parse().ok()?, &new);
    // Measured against itself, the old text keeps only its comments and order.
    [plain(&old), Some(old.clone())].into_iter().flatten().find_map(|base| {
        let mut document: DocumentMut = old.parse().ok()?;
        merge_table(document.as_item_mut(), base.parse::<DocumentMut>().ok()?.as_table(), new.as_table());
        let text = text_of(&document);
        let crlf = has_crlf.then(|| text.replace('\n', "\r\n"));
        crlf.into_iter().chain([text]).find(|text| plain(text).as_ref() == Some(&meaning))
    })
}

/// With the new version, and without the inner tables that `new` lacks. One that is now at the top moves there.
fn upgraded(mut old: DocumentMut, new: &DocumentMut) -> String {
    if let Some((old, new)) = old.get_mut("version").zip(new.get("version")) {
        merge_item(old, None, new);
    }
    let inner_tables = |(outer, item): (&str, &Item)| {
        let tables =
            item.as_table_like().into_iter().flat_map(|table| table.iter()).filter(|(_, it)| it.is_table_like());
        tables.map(|(inner, _)| (outer.to_owned(), inner.to_owned())).collect::<Vec<_>>()
    };
    for (outer, inner) in old.iter().flat_map(inner_tables).collect::<Vec<_>>() {
        if new.get(&outer).and_then(|table| table.get(&inner)).is_some() {
            continue;
        }
        let heir = if old.contains_key(&inner) { None } else { new.get(&inner).and_then(Item::as_table) };
        match heir.and_then(|heir| Some((heir, old[&outer].as_table_like_mut()?.remove(&inner)?))) {
            Some((heir, mut moved)) => {
                keys_of(&moved).iter().filter(|key| !heir.contains_key(key)).for_each(|key| remove(&mut moved, key));
                old.insert(&inner, moved);
            }
            None => remove(&mut old[&outer], &inner),
        }
    }
    text_of(&old)
}

/// `base` is what `old` means, in the form that `new` has.
fn merge_item(old: &mut Item, base: Option<&Item>, new: &Item) {
    if let Some(new) = new.as_table_like()
        && old.is_table_like()
    {
        return merge_table(old, base.and_then(Item::as_table_like).unwrap_or(&Table::new()), new);
    }
    if let Some((olds, news)) = elements(old).zip(elements(new)) {
        let bases = base.and_then(elements).filter(|bases| bases.len() == olds.len()).unwrap_or_else(|| olds.clone());
        let pairs = pair(&bases, &news);
        let merge = |(index, new): (&Option<usize>, &Item)| {
            let Some(index) = *index else { return new.clone() };
            let mut element = olds[index].clone();
            merge_item(&mut element, Some(&bases[index]), new);
            element
        };
        let merged: Vec<_> = pairs.iter().zip(&news).map(merge).collect();
        match old {
            Item::ArrayOfTables(tables) => refill_tables(tables, merged),
            Item::Value(Value::Array(array)) => refill_array(array, merged, &pairs),
            _ => {}
        }
    } else if base.is_none_or(|base| spelling(base) != spelling(new)) {
        let decor = old.as_value().map(|value| value.decor().clone());
        *old = new.clone();
        if let Some((value, decor)) = old.as_value_mut().zip(decor) {
            *value.decor_mut() = decor;
        }
    }
}

fn merge_table(old: &mut Item, base: &dyn TableLike, new: &dyn TableLike) {
    let as_written = |old: &Item, key| {
        let alias = ALIASES.into_iter().find(|&(usual, other)| usual == key && old.get(other).is_some());
        alias.map_or(key, |(_, other)| other)
    };
    for (key, _) in base.iter().filter(|(key, _)| !new.contains_key(key)) {
        remove(old, as_written(old, key));
    }
    for (key, item) in new.iter() {
        let (before, key) = (base.get(key), as_written(old, key));
        let Some(table) = old.as_table_like_mut() else { return };
        match table.get_mut(key) {
            Some(written) => merge_item(written, before, item),
            None if before.is_some_and(|before| spelling(before) == spelling(item)) => {}
            None => _ = table.insert(key, item.clone()),
        }
    }
}

/// For each of `new`, which of `old` it was: an equal one; else one that starts alike, as a step with the same text
/// does; else the one in its place.
fn pair(old: &[Item], new: &[Item]) -> Vec<Option<usize>> {
    let (mut pairs, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    for mark in [spelling, first_spelling] {
        let mut free = std::collections::HashMap::<_, Vec<_>>::new();
        (0..old.len())
            .rev()
            .filter(|&at| !is_taken[at])
            .for_each(|at| free.entry(mark(&old[at])).or_default().push(at));
        for (pair, item) in pairs.iter_mut().zip(new).filter(|(pair, _)| pair.is_none()) {
            *pair = free.get_mut(&mark(item)).and_then(Vec::pop).inspect(|&at| is_taken[at] = true);
        }
    }
    let mut next = 0;
    for pair in &mut pairs {
        if pair.is_none() && is_taken.get(next) == Some(&false) {
            (*pair, is_taken[next]) = (Some(next), true);
        }
        next = pair.map_or(next, |at| at + 1);
    }
    pairs
}

/// The tables take the places in the file that the old ones had.
fn refill_tables(tables: &mut ArrayOfTables, merged: Vec<Item>) {
    let places: Vec<_> = tables.iter().map(Table::position).collect();
    tables.clear();
    for (index, mut table) in merged.into_iter().filter_map(|item| item.into_table().ok()).enumerate() {
        Unplace.visit_table_mut(&mut table);
        table.set_position(places.get(index).copied().flatten());
        tables.push(table);
    }
}

fn refill_array(array: &mut Array, merged: Vec<Item>, pairs: &[Option<usize>]) {
    let values = merged.into_iter().filter_map(|item| item.into_value().ok());
    if pairs.iter().copied().eq((0..array.len()).map(Some)) {
        return array.iter_mut().zip(values).for_each(|(old, new)| *old = new);
    }
    // Gap `i` lies before value `i`, but its first line is the comment on the value before.
    let mut gaps: Vec<_> = array.iter().map(|value| text(value.decor().prefix()).to_owned()).collect();
    let last_suffix = text(array.iter().last().and_then(|last| last.decor().suffix()));
    gaps.push([last_suffix, text(Some(array.trailing()))].concat());
    let is_one_line = !gaps.iter().any(|gap| gap.contains('\n'));
    let parts = |at: usize| gaps[at].split_once('\n').unwrap_or_default();
    let indent = parts(0).1.rsplit('\n').next().unwrap_or_default();
    let (mut comment, end) = (parts(0).0, parts(array.len()).1);
    array.clear();
    for (value, pair) in values.zip(pairs) {
        array.push_formatted(value.decorated(format!("{comment}\n{}", pair.map_or(indent, |at| parts(at).1)), ""));
        comment = pair.map_or("", |at| parts(at + 1).0);
    }
    array.set_trailing_comma(true);
    array.set_trailing(format!("{comment}\n{end}"));
    if is_one_line {
        array.fmt();
    }
}

/// Takes a key out, but leaves its comments where they are. Those in a list go with it.
fn remove(parent: &mut Item, key: &str) {
    let has_lines = parent.is_table();
    let Some(table) = parent.as_table_like_mut() else { return };
    let Some(item) = table.get_mut(key) else { return };
    let marked = |suffix| format!("{RETIRED}{}", text(suffix));
    match item {
        Item::Value(value) if has_lines => *value = Value::from(0).decorated("", marked(value.decor().suffix())),
        Item::Table(inner) => {
            let decor = inner.decor().clone();
            inner.decor_mut().set_suffix(marked(decor.suffix()));
            if !text(decor.prefix()).contains('#') {
                inner.decor_mut().set_prefix("");
            }
            keys_of(item).iter().for_each(|key| remove(item, key));
        }
        _ => _ = table.remove(key),
    }
}

fn text_of(document: &DocumentMut) -> String {
    let kept = |line: &str| match line.split_once(RETIRED) {
        Some((_, comment)) => comment.trim_start().to_owned(),
        None => line.to_owned(),
    };
    document.to_string().split_inclusive('\n').map(kept).collect()
}

fn elements(item: &Item) -> Option<Vec<Item>> {
    let tables = item.as_array_of_tables().map(|tables| tables.iter().cloned().map(Item::Table).collect());
    tables.or_else(|| Some(item.as_array()?.iter().cloned().map(Item::Value).collect()))
}

fn keys_of(item: &Item) -> Vec<String> {
    item.as_table_like().into_iter().flat_map(|table| table.iter()).map(|(key, _)| key.to_owned()).collect()
}

/// Its text as one value, without the space and comment around it.
fn spelling(item: &Item) -> String {
    item.clone().into_value().map_or(String::new(), |value| value.decorated("", "").to_string())
}

/// The spelling of a table's first value.
fn first_spelling(item: &Item) -> String {
    spelling(item.as_table_like().and_then(|table| table.iter().next()).map_or(item, |(_, first)| first))
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// Makes tables forget their place in a file, so that each follows the one before it.
struct Unplace;

impl VisitMut for Unplace {
    fn visit_table_mut(&mut self, table: &mut Table) {
        table.set_position(None);
        visit_table_mut(self, table);
    }
}
