//! Finding the kind for a job, by its name, by what it does, or by what Blender calls it.

use nestwire_graph::Kind;

/// Each line has a kind, and after a colon the other names for its job: those of Blender's nodes, and plain words.
const SYNONYMS: &str = include_str!("synonyms.txt");

/// A kind that suits some words.
pub struct Found<'a> {
    pub kind: &'a Kind,
    /// The other name that it was found by.
    pub synonym: Option<&'static str>,
}

/// The best first, and otherwise in the order given. Letter case, spaces and the spelling "colour" do not matter.
pub fn search<'a>(kinds: impl IntoIterator<Item = &'a Kind>, words: &str) -> Vec<Found<'a>> {
    let words = words.trim().to_lowercase().replace("colour", "color");
    let mut ranked = Vec::from_iter(kinds.into_iter().filter_map(|kind| Some((rank(kind, &words)?, kind))));
    ranked.sort_by_key(|((rank, _), _)| *rank);
    ranked.into_iter().map(|((_, synonym), kind)| Found { kind, synonym }).collect()
}

/// The other names for the job of a built-in kind.
pub fn synonyms(kind: &Kind) -> impl Iterator<Item = &'static str> {
    let line = SYNONYMS.lines().filter_map(|line| line.split_once(": ")).find(|(name, _)| kind.is(name));
    line.into_iter().flat_map(|(_, others)| others.split(", "))
}

/// Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// A few kinds have a name that users type for another job, and that job is marked with a `!`.
    Meant,
    Name,
    Synonym,
    StartOfName,
    StartOfSynonym,
    PartOfName,
    WordOfSynonym,
    Description,
}

fn rank(kind: &Kind, words: &str) -> Option<(Rank, Option<&'static str>)> {
    let squeezed = words.replace(' ', "");
    let name = kind.name().to_lowercase();
    let about = format!(" {} {}", kind.family(), kind.description()).to_lowercase().replace("colour", "color");
    let own = if name == squeezed {
        Some(Rank::Name)
    } else if name.starts_with(&squeezed) {
        Some(Rank::StartOfName)
    } else if name.contains(&squeezed) {
        Some(Rank::PartOfName)
    } else if has_words(&about, words) {
        Some(Rank::Description)
    } else {
        None
    };
    let others = synonyms(kind).filter_map(|marked| {
        let synonym = marked.trim_end_matches('!');
        let lower = format!(" {}", synonym.to_lowercase());
        let rank = match lower.replace(' ', "") {
            whole if whole == squeezed && synonym != marked => Rank::Meant,
            whole if whole == squeezed => Rank::Synonym,
            whole if whole.starts_with(&squeezed) => Rank::StartOfSynonym,
            _ if has_words(&lower, words) => Rank::WordOfSynonym,
            _ => return None,
        };
        Some((rank, Some(synonym)))
    });
    own.map(|rank| (rank, None)).into_iter().chain(others).min_by_key(|(rank, _)| *rank)
}

/// Whether each of the words starts one of the text's, which all follow a space.
fn has_words(text: &str, words: &str) -> bool {
    words.split_whitespace().all(|word| text.contains(&format!(" {word}")))
}
