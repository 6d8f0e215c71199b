//! The report for a terminal: the answer first, and a summary when there are several.

use anstyle::{AnsiColor, Style};
use comfy_table::presets;

use super::fleet::{self, Row};
use super::layout::{columns, fill};
use super::model::*;
use super::wording::{counted, inert};

/// Fixed, so that the same input gives the same bytes.
const WIDTH: usize = 100;
/// How many diagnoses of one row are written out. The rest are named by host.
const MOST_IN_FULL: usize = 3;
/// Fewer diagnoses than this are their own summary.
const FEWEST_TO_SUMMARISE: usize = 4;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// With colour codes, which the output stream drops where they are not wanted.
pub fn render(report: &Report) -> String {
    let rows = fleet::rows(report);
    let mut sections: Vec<String> = rows.iter().flat_map(row).collect();
    if report.not_understood.count > 0 {
        sections.push(not_understood(&report.not_understood));
    }
    if report.diagnoses.len() >= FEWEST_TO_SUMMARISE || rows.iter().any(|row| row.hosts().len() > 1) {
        sections.push(summary(&rows));
    }
    sections.push(closing(report));
    sections.join("\n")
}

/// The end of a report whose diagnoses have been printed one by one.
pub fn recap(report: &Report) -> String {
    let unknown = (report.not_understood.count > 0).then(|| not_understood(&report.not_understood));
    let table = (!report.diagnoses.is_empty()).then(|| summary(&fleet::rows(report)));
    [unknown, table, Some(closing(report))].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn closing(report: &Report) -> String {
    let sentences = report.caveats().into_iter().map(|caveat| format!("Note: {caveat}.")).chain([report.verdict()]);
    sentences.map(|sentence| paragraph(&sentence, "", "  ")).collect()
}

/// One host's diagnoses stand for the others'.
fn row(row: &Row) -> Vec<String> {
    let shown = row.diagnoses.iter().take_while(|other| other.host == row.lead().host).take(MOST_IN_FULL).count();
    let mut sections: Vec<String> = row.diagnoses[..shown].iter().map(|shown| diagnosis(shown)).collect();
    let rest = Row { diagnoses: row.diagnoses[shown..].to_vec() };
    if let (Some(last), false) = (sections.last_mut(), rest.diagnoses.is_empty()) {
        *last +=
            &paragraph(&format!("{}; --format json has each diagnosis", rest.as_further()), "  also: ", "        ");
    }
    sections
}

pub fn diagnosis(diagnosis: &Diagnosis) -> String {
    let colour = match diagnosis.severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        Severity::Info => AnsiColor::Cyan,
    };
    let (colour, label) = (colour.on_default().bold(), format!("{}: ", diagnosis.severity));
    let title = paragraph(&diagnosis.title, &label, &" ".repeat(label.len()));
    let mut text = format!("{colour}{label}{colour:#}{BOLD}{}{BOLD:#}\n", title[label.len()..].trim_end());

    let place = format!("  --> {}", inert(&diagnosis.whereabouts()));
    let rule = inert(&format!("{} ({})", diagnosis.rule, diagnosis.confidence));
    text += &match WIDTH.checked_sub(place.chars().count()).filter(|room| *room >= rule.len() + 2) {
        Some(room) => format!("{DIM}{place}{rule:>room$}{DIM:#}\n"),
        None => format!("{DIM}{place}\n      {rule}{DIM:#}\n"),
    };
    // A short message says what the prose cannot, unless it is a call that has been decoded.
    let quotable =
        |event: &&Event| event.lines.len() <= 3 && !event.fields.contains_key("call") && event.kind != "unknown";
    let quoted = diagnosis.evidence.first().filter(quotable).and_then(|event| event.lines.first());
    text.extend(quoted.map(|line| format!("{DIM}  | {}{DIM:#}\n", inert(line.raw.trim_start()))));
    text += &paragraph(&diagnosis.explanation, "  ", "  ");
    text.extend(diagnosis.next_steps.iter().map(|step| paragraph(step, "  next: ", "        ")));
    text
}

fn not_understood(lines: &NotUnderstood) -> String {
    let shown = if lines.count > lines.examples.len() as u64 {
        format!("; the first {}", lines.examples.len())
    } else {
        String::new()
    };
    let count = counted(lines.count, "line is", "lines are");
    let mut text = format!(
        "{BOLD}not understood: {count} from a known driver or tool, but in no table or cut short{shown}{BOLD:#}\n"
    );
    for event in &lines.examples {
        text.extend(event.lines.first().map(|line| format!("{DIM}  --> {}{DIM:#}\n", inert(&line.place()))));
        text.extend(event.lines.iter().map(|line| format!("  | {}\n", inert(&line.raw))));
        let doubtful = event.fields.iter().filter(|(_, field)| !field.candidates.is_empty());
        text.extend(doubtful.map(|(name, field)| paragraph(&format!("{name} {field}"), "  ", "    ")));
    }
    text
}

fn summary(rows: &[Row]) -> String {
    let cells = |row: &Row| {
        let (first, last) = row.span().map(|(first, last)| (first.words(), last.words())).unwrap_or_default();
        let hosts = row.hosts_in_brief();
        let [first, last] = [first, last].map(|time| time.unwrap_or_default().replace(" after boot", ""));
        vec![row.lead().severity.to_string(), row.label(), hosts, row.count().to_string(), first, last]
    };
    table(&["severity", "diagnosis", "hosts", "count", "first", "last"], rows.iter().map(cells).collect())
}

/// Aligned columns, without those that are empty throughout.
pub fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    let mut table = columns(&header.iter().map(|name| name.to_uppercase()).collect::<Vec<_>>(), &rows);
    table.load_style(presets::NOTHING);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt() + "\n"
}

/// An event's fields, one a line.
pub fn fields(event: &Event, indent: &str) -> String {
    let width = event.fields.keys().map(String::len).max().unwrap_or(0).min(WIDTH / 4);
    let line = |(name, field): (&String, &Field)| {
        paragraph(&field.to_string(), &format!("{indent}{:width$}  ", inert(name)), &format!("{indent}{:width$}  ", ""))
    };
    event.fields.iter().map(line).collect()
}

pub fn paragraph(text: &str, first_indent: &str, indent: &str) -> String {
    fill(text, WIDTH, first_indent, indent)
}
