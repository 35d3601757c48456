//! The decimal mark, and the order of day and month.

use std::path::{Path, PathBuf};
use std::time::Duration;

use typed_table::Checkpoints;
use typed_table::connector::{Csv, Json};
use typed_table::prelude::*;
use typed_table::value::{Decimal, Timestamp};

use crate::support::{file, printed};

#[derive(Table)]
struct Payment {
    #[table(sql_type = "DECIMAL(10, 2)")]
    amount: Option<Decimal<10, 2>>,
    paid: Option<Timestamp>,
}

/// Each row as its amount and its time, and then the line and the reason of any error.
type Outcome = (Vec<String>, Option<(u64, String)>);

#[derive(Clone, Copy, Default)]
struct Run<'a> {
    #[cfg_attr(not(feature = "parallel"), expect(dead_code))]
    workers: usize,
    /// The directory of its checkpoints, and after how many rows it stops.
    stop: Option<(&'a Path, usize)>,
}

macro_rules! reader {
    ($name:ident: $format:ty) => {
        fn $name(path: &Path, format: $format, run: Run<'_>) -> Outcome {
            let mut query = sql!("SELECT * FROM t", t: Payment = FileSystem::new(path).format(format));
            #[cfg(feature = "parallel")]
            {
                query = query.with_parallelism(run.workers.max(1));
            }
            if let Some((directory, _)) = run.stop {
                query = query.with_checkpoints(Checkpoints::new(directory).interval(Duration::MAX));
            }
            let (handle, mut rows) = (query.handle(), Vec::new());
            let job = query.for_each(|change| {
                let amount = change.row.amount.map(|amount| amount.to_string());
                let paid = change.row.paid.map(|paid| paid.date().to_string());
                rows.push([amount, paid].into_iter().flatten().collect::<Vec<_>>().join(" "));
                if run.stop.is_some_and(|(_, count)| count == rows.len()) {
                    handle.stop();
                }
            });
            let error = job.run_blocking().err();
            (rows, error.map(|error| (error.line().unwrap(), error.reason().to_owned())))
        }
    };
}
reader!(read_csv: Csv);
reader!(read_json: Json);

#[derive(Debug, Clone, Copy)]
enum Form {
    Header,
    NoHeader,
    Json,
}
const FORMS: [Form; 3] = [Form::Header, Form::NoHeader, Form::Json];

impl Form {
    fn text(self, records: &[(&str, &str)]) -> String {
        // It makes a file large with few records.
        let padding = " ".repeat(150);
        let line = |(amount, paid): &(&str, &str)| match self {
            Self::Json => format!(
                "{{\"amount\": \"{amount}\", \"paid\": \"{paid}\", \"x\": \"{padding}\"}}\n"
            ),
            _ => format!("{amount};{paid};{padding}\n"),
        };
        let header = if matches!(self, Self::Header) { "amount;paid\n" } else { "" };
        header.to_owned() + &records.iter().map(line).collect::<String>()
    }

    /// An error has the number of its record, in place of its line.
    fn read_file(self, path: &Path, run: Run<'_>) -> Outcome {
        let (rows, error) = match self {
            Self::Header => read_csv(path, Csv::new(), run),
            Self::NoHeader => read_csv(path, Csv::new().header(false).delimiter(';'), run),
            Self::Json => read_json(path, Json::new(), run),
        };
        (rows, error.map(|(line, reason)| (line - u64::from(matches!(self, Self::Header)), reason)))
    }

    fn read(self, records: &[(&str, &str)]) -> Outcome {
        self.read_file(&file("payments", self.text(records)).path, Run::default())
    }
}

fn dates<'a>(texts: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    texts.iter().map(|text| ("", *text)).collect()
}

fn amounts<'a>(texts: &[&'a str]) -> Vec<(&'a str, &'a str)> {
    texts.iter().map(|text| (*text, "")).collect()
}

#[track_caller]
fn assert_gives((rows, error): Outcome, expected: &[&str]) {
    assert_eq!(error, None);
    assert_eq!(rows, expected);
}

#[track_caller]
fn assert_fails((_, error): Outcome, record: u64, causes: &[&str]) {
    let (at, reason) = error.unwrap();
    assert!(at == record && causes.iter().all(|cause| reason.contains(cause)), "{at}: {reason}");
}

#[test]
fn ambiguous_dates_follow_the_order_that_their_column_shows() {
    for form in FORMS {
        for (texts, expected) in [
            (["12/25/2024", "03/04/2024"], ["2024-12-25", "2024-03-04"]),
            (["03-04-2024 1:45 PM", "25-12-2024 08:00"], ["2024-04-03", "2024-12-25"]),
            (["03.04.2024", "12.25.2024"], ["2024-03-04", "2024-12-25"]),
            (["03.04.2024", "5/5/2024"], ["2024-04-03", "2024-05-05"]),
        ] {
            assert_gives(form.read(&dates(&texts)), &expected);
        }
        let unshown = form.read(&dates(&["2024-12-25", "5/5/2024", "03/04/2024"]));
        assert_fails(
            unshown,
            3,
            &["03/04/2024 can mean two things", ".date-order' to 'day-first'"],
        );
        let mixed = form.read(&dates(&["12/25/2024", "03/04/2024", "25/12/2024 08:00"]));
        assert_fails(mixed, 3, &["has its day first, unlike other dates", ".date-order'"]);
    }
}

#[test]
fn ambiguous_numbers_follow_the_mark_that_their_column_shows() {
    for form in FORMS {
        for (texts, expected) in [
            (["1.250", "0,5"], ["1250.00", "0.50"]),
            (["1.250", "0.5"], ["1.25", "0.50"]),
            (["1,250", "12,34,567.8"], ["1250.00", "1234567.80"]),
            (["1,250", "-1,5E+03"], ["1.25", "-1500.00"]),
            (["(1.250)", "7,05-"], ["-1250.00", "-7.05"]),
            (["0,5", "0.25"], ["0.50", "0.25"]),
        ] {
            assert_gives(form.read(&amounts(&texts)), &expected);
        }
        let causes = ["1,250 can mean two things", ".decimal-mark' to '.' or ','"];
        assert_fails(form.read(&amounts(&["7", "1,250"])), 2, &causes);
    }
    for form in [Form::Header, Form::NoHeader] {
        let causes = ["1.250 can mean two things", "'csv.decimal-mark'"];
        assert_fails(form.read(&amounts(&["1.250", "25.000"])), 1, &causes);
    }
    let commas = file("payments.csv", "amount,paid\n1.250,\n");
    assert_gives(read_csv(&commas.path, Csv::new(), Run::default()), &["1.25"]);
}

#[test]
fn a_last_line_without_an_end_explains_earlier_ones_too() {
    for form in FORMS {
        let text = form.text(&[("1,250", "03/04/2024"), ("0,5", "25/12/2024")]);
        let outcome = form.read_file(&file("payments", text.trim_end()).path, Run::default());
        assert_gives(outcome, &["1.25 2024-04-03", "0.50 2024-12-25"]);
    }
}

#[test]
fn an_option_states_the_meaning_and_a_value_may_not_contradict_it() {
    let saved =
        |form: Form, record| file("payments", form.text(&[("1.250", "03/04/2024"), record]));
    let csv = |format, record| read_csv(&saved(Form::Header, record).path, format, Run::default());
    let json = |format, record| read_json(&saved(Form::Json, record).path, format, Run::default());
    let (german, american) = (["1250.00 2024-04-03", "1.00"], ["1.25 2024-03-04", "1.00"]);
    assert_gives(csv(Csv::new().decimal_comma().day_first(), ("1", "")), &german);
    assert_gives(csv(Csv::new().decimal_point().month_first(), ("1", "")), &american);
    assert_gives(json(Json::new().decimal_comma().day_first(), ("1", "")), &german);
    assert_gives(json(Json::new().month_first(), ("1", "")), &american);
    let stated = || Csv::new().decimal_comma().day_first();
    assert_fails(csv(stated(), ("0.5", "")), 3, &["decimal point", "against 'csv.decimal-mark'"]);
    assert_fails(csv(stated(), ("", "12/25/2024")), 3, &["month first, against 'csv.date-order'"]);
}

#[test]
fn a_sink_writes_numbers_that_its_table_reads_back() {
    let directory = tempfile::tempdir().unwrap();
    let rows = printed(sql!(
        "CREATE TABLE plain (n DECIMAL(9, 3), x DOUBLE) WITH (
           'connector' = 'filesystem', 'path' = :plain, 'format' = 'csv',
           'csv.header' = 'true', 'csv.field-delimiter' = ';');
         CREATE TABLE german WITH ('path' = :german, 'csv.decimal-mark' = ',', 'csv.date-order' = 'day-first') LIKE plain;
         INSERT INTO plain VALUES (1.234, 12.125), (NULL, NULL);
         INSERT INTO german SELECT * FROM plain",
        plain: PathBuf = directory.path().join("plain"),
        german: PathBuf = directory.path().join("german"),
        from german,
    ));
    assert_eq!(rows, ["+I[1.234, 12.125]", "+I[null, null]"]);
    let texts = ["plain", "german"].map(|name| super::text_in(&directory.path().join(name)));
    assert_eq!(texts, ["n;x\n1.2340;12.1250\n\"\";\n", "n;x\n1,234;12,125\n\"\";\n"]);
}

#[test]
fn one_file_says_nothing_of_the_next() {
    for form in FORMS {
        let directory = tempfile::tempdir().unwrap();
        let files =
            [&["12/25/2024", "03/04/2024"][..], &["25/12/2024", "03/04/2024"], &["03/04/2024"]];
        for (name, texts) in ["a", "b", "c"].into_iter().zip(files) {
            std::fs::write(directory.path().join(name), form.text(&dates(texts))).unwrap();
        }
        let outcome = form.read_file(directory.path(), Run::default());
        assert_eq!(outcome.0, ["2024-12-25", "2024-03-04", "2024-12-25", "2024-04-03"]);
        assert_fails(outcome, 1, &["is ambiguous"]);
    }
}

#[test]
fn a_mark_that_is_assumed_in_one_file_may_not_differ_in_another() {
    let tabs = |header| Csv::new().header(header).delimiter('\t');
    let outcome = |files: [&str; 2], has_header: bool, is_restarted: bool| {
        let (directory, saved) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for (name, amounts) in ["a", "b"].into_iter().zip(files) {
            let header = if has_header { "amount\tpaid\n" } else { "" };
            let records: String = amounts.split(' ').map(|text| format!("{text}\t\n")).collect();
            std::fs::write(directory.path().join(name), header.to_owned() + &records).unwrap();
        }
        let read = |count| {
            let run = Run { workers: 1, stop: Some((saved.path(), count)) };
            read_csv(directory.path(), tabs(has_header), run)
        };
        let first = if is_restarted { read(1).0 } else { Vec::new() };
        let (rest, error) = read(usize::MAX);
        ([first, rest].concat(), error)
    };
    for is_restarted in [false, true] {
        let read = |files| outcome(files, false, is_restarted);
        let causes = ["an earlier file of the table", "'csv.decimal-mark'"];
        assert_fails(read(["1.250", "1.250 0,5"]), 1, &causes);
        assert_fails(read(["1.250", "7 0,5"]), 2, &causes);
        assert_fails(read(["1.250 0,5", "1.250"]), 1, &["can mean two things", causes[1]]);
        assert_gives(read(["1.250", "2.500"]), &["1.25", "2.50"]);
        assert_gives(read(["7", "1.250 0,5"]), &["7.00", "1250.00", "0.50"]);
    }
    let shown = outcome(["1.250 0.5", "1.250 0,5"], true, false);
    assert_gives(shown, &["1.25", "0.50", "1250.00", "0.50"]);
}

#[test]
fn only_under_a_header_can_an_order_follow_many_dates_that_start_with_their_year() {
    let texts = [&["2024-01-01"; 200][..], &["25/12/2024", "03/04/2024"]].concat();
    assert_eq!(Form::Header.read(&dates(&texts)).0[200..], ["2024-12-25", "2024-04-03"]);
    for form in [Form::NoHeader, Form::Json] {
        assert_fails(form.read(&dates(&texts)), 201, &["ends with its year", ".date-order'"]);
    }
}

#[test]
fn what_a_column_has_shown_survives_a_restart() {
    for form in FORMS {
        let records = [vec![("0,5", "12/25/2024")], vec![("1.250", "03/04/2024"); 20_000]].concat();
        let (saved, directory) =
            (file("payments", form.text(&records)), tempfile::tempdir().unwrap());
        let run = |count| {
            form.read_file(&saved.path, Run { workers: 1, stop: Some((directory.path(), count)) })
        };
        let ((first, _), rest) = (run(1), run(usize::MAX));
        assert!(first.len() < records.len());
        assert_gives(rest, &vec!["1250.00 2024-03-04"; records.len() - first.len()]);
    }
}

#[test]
fn a_job_goes_on_once_the_option_is_set() {
    let records = [vec![("1", "2024-01-01"); 20_000], vec![("1.250", "03/04/2024")]].concat();
    let (saved, directory) =
        (file("p", Form::NoHeader.text(&records)), tempfile::tempdir().unwrap());
    let run = |format: Csv, count| {
        let run = Run { workers: 1, stop: Some((directory.path(), count)) };
        read_csv(&saved.path, format.header(false).delimiter(';'), run)
    };
    assert_eq!(run(Csv::new(), 1).1, None);
    assert_fails(run(Csv::new(), usize::MAX), 20_001, &["can mean two things"]);
    let (rows, error) = run(Csv::new().decimal_comma().day_first(), usize::MAX);
    assert_eq!((rows.last().unwrap().as_str(), error), ("1250.00 2024-04-03", None));
}

/// The files have several megabytes, and show their conventions in the middle.
#[cfg(feature = "parallel")]
#[test]
fn workers_read_a_file_as_one_does() {
    const RUN: usize = 12_000;
    for form in FORMS {
        let records = [
            vec![("7", ""); RUN],
            vec![("7", "12/25/2024")],
            vec![("7", "03/04/2024"); RUN],
            vec![("7", "25/12/2024")],
        ];
        let saved = file("payments", form.text(&records.concat()));
        let outcome = form.read_file(&saved.path, Run { workers: 3, stop: None });
        assert!(outcome.0[RUN + 1..] == ["7.00 2024-03-04"; RUN], "{form:?}");
        assert_fails(outcome, 2 * RUN as u64 + 2, &["has its day first"]);

        let records = [
            vec![("", "2024-01-01"); RUN],
            vec![("0,5", "")],
            vec![("1.250", ""); RUN],
            vec![("0.5", "")],
        ];
        let saved = file("payments", form.text(&records.concat()));
        let outcome = form.read_file(&saved.path, Run { workers: 3, stop: None });
        assert!(outcome.0[RUN + 1..] == ["1250.00"; RUN], "{form:?}");
        assert_fails(outcome, 2 * RUN as u64 + 2, &["has a decimal point"]);
    }
}

#[cfg(feature = "parallel")]
#[test]
fn workers_read_indented_json_as_one_does() {
    let flat = "{\"amount\": 1.5, \"paid\": \"2024-01-01\"}\n".repeat(30_000);
    let spread =
        "{\"amount\": 2, \"other\": [\n{\"amount\": 3},\n{\"amount\": 4}\n]\n}\n".repeat(20_000);
    let array = format!("[\n{}{{\"amount\": 5}}\n]\n", "{\"amount\": 5},\n".repeat(79_999));
    let saved = file("payments.json", [&*flat, &spread, &array, &flat].concat());
    let (rows, error) = read_json(&saved.path, Json::new(), Run { workers: 3, stop: None });
    let flat = vec!["1.50 2024-01-01"; 30_000];
    assert_eq!(error, None);
    assert!(rows == [&flat[..], &["2.00"; 20_000], &["5.00"; 80_000], &flat].concat());
}
