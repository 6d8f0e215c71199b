//! The report as the body of a ticket, for GitHub and for readers of plain text alike.

use comfy_table::presets;

use super::fleet::{self, Row};
use super::layout::columns;
use super::model::*;
use super::wording::{counted, inert};

/// These keep a ticket within the 65,536 characters that GitHub accepts, unless the log is very odd.
const MOST_IN_FULL: usize = 12;
const MOST_ROWS: usize = 60;
const MOST_LINES: usize = 24;

pub fn render(report: &Report) -> String {
    let rows = fleet::rows(report);
    let mut blocks = vec!["## hcadiag report".to_owned(), format!("**{}**", prose(&report.verdict()))];
    blocks.extend(list(report.caveats().iter().map(|caveat| prose(&format!("Note: {caveat}.")))));
    if report.diagnoses.len() > 1 {
        blocks.extend(summary(&rows));
    }
    blocks.extend((1..).zip(&rows).take(MOST_IN_FULL).flat_map(|(number, row)| section(number, row)));
    if rows.len() > MOST_IN_FULL {
        let rest = counted((rows.len() - MOST_IN_FULL) as u64, "more kind", "more kinds");
        blocks.push(format!("`--format html` and `--format json` explain {rest} of diagnosis."));
    }
    if report.not_understood.count > 0 {
        blocks.extend(["### Not understood".to_owned(), report.not_understood.words()]);
        blocks.extend(report.not_understood.examples.iter().flat_map(evidence));
    }
    if !report.systems.is_empty() {
        let cells = |(hosts, system): (String, &System)| {
            vec![cell(&hosts), cell(system.kernel.as_deref().unwrap_or_default()), cell(&system.levels())]
        };
        let systems = fleet::systems(report).into_iter().take(MOST_ROWS).map(cells).collect();
        blocks.extend(["### Systems".to_owned(), table(&["Hosts", "Kernel", "Drivers and firmware"], systems)]);
    }
    if let Some(asks) = list(report.support().into_iter().map(|ask| format!("[ ] {ask}"))) {
        blocks.extend(["### What support will ask for next".to_owned(), asks]);
    }
    blocks.extend(["---".to_owned(), prose(&report.provenance())]);
    blocks.join("\n\n") + "\n"
}

fn summary(rows: &[Row]) -> Vec<String> {
    let cells = |(number, row): (usize, &Row)| {
        let (severity, count) = (row.lead().severity.to_string(), row.count().to_string());
        vec![number.to_string(), severity, cell(&row.heading()), cell(&row.hosts_in_brief()), count]
    };
    let shown = (1..).zip(rows).take(MOST_ROWS).map(cells).collect();
    let rest = (rows.len() > MOST_ROWS).then(|| format!("These are the first {MOST_ROWS} of {}.", rows.len()));
    [table(&["No.", "Severity", "Diagnosis", "Hosts", "Count"], shown)].into_iter().chain(rest).collect()
}

/// The first diagnosis of a row stands for the others.
fn section(number: usize, row: &Row) -> Vec<String> {
    let (lead, rest) = (row.lead(), Row { diagnoses: row.diagnoses[1..].to_vec() });
    let mut facts = vec![
        format!("Rule: {} ({})", code(&lead.rule), lead.confidence),
        format!("Where: {}", prose(&lead.whereabouts())),
    ];
    if !rest.diagnoses.is_empty() {
        facts.push(prose(&format!("Also: {}", rest.as_further())));
    }
    let mut blocks = vec![format!("### {number}. {}: {}", lead.severity, prose(&lead.title))];
    blocks.extend(list(facts));
    blocks.extend(Some(prose(&lead.explanation)).filter(|explanation| !explanation.is_empty()));
    if let Some(steps) = list(lead.next_steps.iter().map(|step| prose(step))) {
        blocks.extend(["**Next steps**".to_owned(), steps]);
    }
    if let Some((first, others)) = lead.evidence.split_first() {
        blocks.push("**Evidence**".to_owned());
        blocks.extend(evidence(first));
        let related: Vec<&Line> =
            others.iter().filter(|other| !other.is_like(first)).filter_map(|other| other.lines.first()).collect();
        if !related.is_empty() {
            blocks.extend(["Related:".to_owned(), fenced(&related)]);
        }
    }
    blocks
}

/// The lines, and the fields that say more than the lines do.
fn evidence(event: &Event) -> Vec<String> {
    let cells = |(name, field): (&String, &Field)| {
        let logged = field.raw.as_deref().map(|raw| unbarred(&code(raw))).unwrap_or_default();
        vec![cell(name), logged, cell(&field.decoding())]
    };
    let decoded: Vec<_> = event.decoded().into_iter().map(cells).collect();
    let fields = (!decoded.is_empty()).then(|| table(&["Field", "Logged", "Decoded"], decoded));
    [fenced(&event.lines.iter().collect::<Vec<_>>())].into_iter().chain(fields).collect()
}

fn list(items: impl IntoIterator<Item = String>) -> Option<String> {
    items.into_iter().map(|item| format!("- {item}")).reduce(|list, item| list + "\n" + &item)
}

fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    columns(header, &rows).load_style(presets::ASCII_MARKDOWN).to_string()
}

fn fenced(lines: &[&Line]) -> String {
    let mut text: String = lines.iter().take(MOST_LINES).map(|line| inert(&line.raw) + "\n").collect();
    if lines.len() > MOST_LINES {
        text += &format!("[{}]\n", counted((lines.len() - MOST_LINES) as u64, "more line", "more lines"));
    }
    let fence = backticks_around(&text, 3);
    format!("{fence}text\n{text}{fence}")
}

fn code(text: &str) -> String {
    let text = inert(text);
    let (marks, pad) = (backticks_around(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{marks}{pad}{text}{pad}{marks}")
}

/// A run of backticks that nothing in the text can close.
fn backticks_around(text: &str, fewest: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

fn cell(text: &str) -> String {
    unbarred(&prose(text))
}

/// A bar ends a cell even inside code, and renderers disagree on a backslash before an escaped one.
fn unbarred(markdown: &str) -> String {
    markdown.replace("\\|", "\\\\u{7c}").replace('|', "\\|")
}

/// A word that could be markup becomes code. A backslash would be uglier, and stops no link or mention on GitHub.
fn prose(text: &str) -> String {
    let word = |(index, word): (usize, &str)| {
        let inner = word.trim_start_matches(['(', '"']);
        let core = inner.trim_end_matches(['.', ',', ';', ':', ')', '"']);
        if index == 0 && opens_block(word) {
            code(word)
        } else if is_markup(core) {
            format!("{}{}{}", &word[..word.len() - inner.len()], code(core), &inner[core.len()..])
        } else {
            word.to_owned()
        }
    };
    inert(text).split_whitespace().enumerate().map(word).collect::<Vec<_>>().join(" ")
}

fn opens_block(word: &str) -> bool {
    let is_ordinal =
        word.strip_suffix(['.', ')']).is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()));
    is_ordinal || word.starts_with('>') || word.chars().all(|character| "-+=:".contains(character))
}

fn is_markup(word: &str) -> bool {
    // An underscore between letters or digits is never emphasis.
    let mut parts = word.split('_');
    let emphasis = word.contains('_')
        && parts.any(|part| !part.starts_with(char::is_alphanumeric) || !part.ends_with(char::is_alphanumeric));
    let lower = word.to_ascii_lowercase();
    emphasis
        || word.contains(['\\', '`', '*', '~', '[', ']', '<', '&', '@', '#', '$', '|'])
        || word.starts_with(':')
        || ["://", "www.", "gh-"].iter().any(|link| lower.contains(link))
}
