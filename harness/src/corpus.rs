//! A corpus of vectors, and the surfaces that each runs through.
//!
//! A crate describes its [`Corpus`] in a function under [`corpus`](macro@crate::corpus). The gate
//! compares what each surface makes of each vector with the checked-in matrix.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use conformance_encoding::Tier;
use conformance_gate::corpus::{Allowance, Cell, CorpusResults, Policy, gap, scenario};
pub use conformance_gate::corpus::{Fingerprint, Loaded, Outcome, Refusal};
use conformance_gate::finding::Code;

use crate::Recorder;
use crate::run::worker::last_panic;

/// The codes that the corpus expects, by vector and surface.
type Expectations = BTreeMap<(String, String), Vec<&'static str>>;

/// Takes one vector, by name, through the rest of the surfaces. It has no model if a loader gave
/// none.
type Rest<'a, M> = &'a mut dyn FnMut(&mut Session<'_, '_>, &str, Option<M>);

/// Takes each vector through the surfaces so far, and then through the rest.
type Traversal<M> = Box<dyn FnOnce(&mut Session<'_, '_>, Rest<'_, M>)>;

/// Vectors, the surfaces that each runs through in order, and the rules for their refusals.
///
/// `M` is what the next surface gets: the vector, or what the latest loader made of it.
///
/// ```
/// use conformance::corpus::{Corpus, Refusal};
///
/// Corpus::new("1", [("small", "7"), ("word", "seven")])
///     .loader("parse", |text| text.parse::<u64>().map_err(|_| Refusal::new("not-a-number", *text)))
///     .surface("byte", |&n| if n < 256 { Ok(()) } else { Err(Refusal::new("too-large", n.to_string())) });
/// ```
pub struct Corpus<M> {
    declared: Declarations,
    walk: Traversal<M>,
}

#[derive(Default)]
struct Declarations {
    version: String,
    surfaces: Vec<String>,
    expected: Expectations,
    policy: Policy,
}

impl Corpus<Vec<u8>> {
    /// A corpus of each file below a folder of the crate, named by its path there.
    pub fn files(version: impl Into<String>, folder: &'static str) -> Self {
        Self::start(version.into(), move |session, rest| {
            let mut files = Vec::new();
            session.run.each_file(
                folder,
                |_| true,
                |_, name, bytes| files.push((name.to_string(), bytes.to_vec())),
            );
            files.into_iter().for_each(|(name, bytes)| rest(session, &name, Some(bytes)));
        })
    }
}

impl<M: 'static> Corpus<M> {
    /// A corpus of named vectors. The matrix records `version`, and fails under another.
    pub fn new(
        version: impl Into<String>,
        vectors: impl IntoIterator<Item = (impl Into<String>, M)>,
    ) -> Self {
        let vectors: Vec<(String, M)> =
            vectors.into_iter().map(|(name, vector)| (name.into(), vector)).collect();
        Self::start(version.into(), |session, rest| {
            vectors.into_iter().for_each(|(name, vector)| rest(session, &name, Some(vector)));
        })
    }

    fn start(
        version: String,
        walk: impl FnOnce(&mut Session<'_, '_>, Rest<'_, M>) + 'static,
    ) -> Self {
        Self { declared: Declarations { version, ..Declarations::default() }, walk: Box::new(walk) }
    }

    /// Adds a column, in which `step` fills a cell and says what the next column gets.
    fn column<N>(
        self,
        surface: &str,
        step: impl Fn(&mut Session<'_, '_>, &str, Option<M>) -> Option<N> + 'static,
    ) -> Corpus<N> {
        let Self { mut declared, walk } = self;
        declared.surfaces.push(surface.into());
        let walk: Traversal<N> = Box::new(move |session, rest| {
            walk(session, &mut |session, vector, model| {
                let next = step(session, vector, model);
                rest(session, vector, next);
            });
        });
        Corpus { declared, walk }
    }

    /// Adds a surface whose result the later ones run on. Where it gives none, they are
    /// `n/a:not-loaded`.
    pub fn loader<N, L: Into<Loaded<N>>>(
        self,
        name: &str,
        load: impl Fn(&M) -> L + 'static,
    ) -> Corpus<N> {
        self.column(name, move |session, vector, input| {
            let mut loaded = None;
            session.cell(vector, input.as_ref(), |input| {
                let Loaded { outcome, model } = load(input).into();
                loaded = model;
                match outcome {
                    Outcome::Supported if loaded.is_none() => Outcome::Gap("partial-result".into()),
                    outcome => outcome,
                }
            });
            loaded
        })
    }

    /// Adds a surface. Its outcome does not affect the later ones.
    pub fn surface<O: Into<Outcome>>(self, name: &str, run: impl Fn(&M) -> O + 'static) -> Self {
        self.column(name, move |session, vector, model| {
            session.cell(vector, model.as_ref(), |model| run(model).into());
            model
        })
    }

    /// Says that a vector exists to be refused with this code. Such refusals are not tracked, and
    /// none is a gap.
    pub fn expect_refusal(mut self, vector: &str, surface: &str, code: &'static str) -> Self {
        self.declared.expected.entry((vector.into(), surface.into())).or_default().push(code);
        self
    }

    /// Allows exactly this refusal to be recorded as `byDesign`, with exactly this reason.
    pub fn by_design(
        mut self,
        vector: &str,
        surface: &str,
        refusal: Refusal,
        reason: &str,
    ) -> Self {
        let allowance = Allowance {
            surface: surface.into(),
            fingerprint: refusal.fingerprint().clone(),
            reason: reason.into(),
        };
        self.declared.policy.by_design.entry(vector.into()).or_default().push(allowance);
        self
    }

    /// Lets an issue track only these codes. With none, no record may point at it.
    pub fn reserve_issue(mut self, issue: u64, codes: &[&str]) -> Self {
        self.declared
            .policy
            .reserved
            .entry(issue)
            .or_default()
            .extend(codes.iter().map(ToString::to_string));
        self
    }

    /// Lets a code be tracked only by this issue.
    pub fn assign_code(mut self, code: &str, issue: u64) -> Self {
        self.declared.policy.assigned.insert(code.into(), issue);
        self
    }

    /// Requires an issue for every refusal of this kind, whatever the allow-list says.
    pub fn never_by_design(mut self, kind: &str) -> Self {
        self.declared.policy.barred.insert(kind.into());
        self
    }
}

/// A corpus being run.
struct Session<'a, 'run> {
    run: &'a mut Recorder<'run>,
    table: CorpusResults,
    /// Those whose cell has not run yet.
    expected: Expectations,
}

impl Session<'_, '_> {
    /// Fills the vector's next cell. It runs as an entry, so that a hang or a crash names it.
    fn cell<M>(&mut self, vector: &str, model: Option<&M>, surface: impl FnOnce(&M) -> Outcome) {
        let CorpusResults { name, tier, surfaces, rows, .. } = &mut self.table;
        let row = rows.entry(vector.into()).or_default();
        // A vector that is named twice starts again, and so repeats its keys.
        let column = &surfaces[row.len() % surfaces.len()];
        let expected = self.expected.remove(&(vector.into(), column.clone())).unwrap_or_default();
        let mut cell = None;
        self.run.try_entry(name, Some(&scenario(vector, column)), *tier, || {
            let outcome =
                || model.map_or_else(|| Outcome::NotApplicable("not-loaded".into()), surface);
            let outcome =
                catch_unwind(AssertUnwindSafe(outcome)).map_err(|_| gap(&last_panic()))?;
            Ok(cell.insert(Cell::new(outcome, &expected)?).encode())
        });
        row.push(cell);
    }
}

impl Recorder<'_> {
    #[doc(hidden)]
    pub fn corpus<M>(&mut self, name: &str, tier: Tier, corpus: Corpus<M>) {
        let Declarations { version, surfaces, expected, policy } = corpus.declared;
        if let Some(surface) =
            surfaces.iter().find(|surface| surface.is_empty() || surface.contains('/'))
        {
            return self.fault(
                Code::BadKey,
                &format!("{name}: a surface needs a name without `/`, not {surface:?}"),
            );
        }
        let table = CorpusResults {
            name: name.into(),
            tier,
            version,
            surfaces,
            rows: BTreeMap::new(),
            policy,
        };
        let mut session = Session { run: self, table, expected };
        (corpus.walk)(&mut session, &mut |_, _, _| {});
        let Session { table, expected, .. } = session;
        if table.rows.is_empty() {
            return self.fault(
                Code::TooFewVectors,
                &format!("{name} needs at least one vector and one surface"),
            );
        }
        for (vector, surface) in expected.keys() {
            let cell = scenario(vector, surface);
            self.fault(
                Code::Gap,
                &format!("gap:unmet-expectation: {name} has no cell \"{cell}\" to be refused"),
            );
        }
        self.table(&table);
    }
}
