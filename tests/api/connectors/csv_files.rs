//! CSV files as people save them.

use chrono::NaiveDateTime;
use typed_table::LossKind;
use typed_table::connector::Csv;
use typed_table::prelude::*;

use crate::support::{file, for_seeds, rows, run};

#[derive(Table)]
struct Payment {
    payer_name: String,
    amount: Option<f64>,
    paid: NaiveDateTime,
}

fn read(content: impl AsRef<[u8]>) -> Result<(Vec<String>, Vec<LossKind>), String> {
    let csv = file("payments.csv", content);
    let (rows, outcome) = run(sql!("SELECT * FROM t", t: Payment = FileSystem::new(&csv.path)));
    let summary =
        outcome.map_err(|error| error.to_string().split_once(".csv:").unwrap().1.to_owned())?;
    Ok((rows, summary.losses().iter().map(|loss| loss.kind()).collect()))
}

#[test]
fn each_way_of_saving_gives_the_same_rows() {
    let expected = ["+I[Zoë, 1234.5, 2024-02-29T13:45]", "+I[Bo, null, 2024-03-15T00:00]"];
    for (content, losses) in [
        ("payer_name,amount,paid\n Zoë ,1234.5,2024-02-29T13:45:00Z\nBo ,,2024-03-15", &[][..]),
        (
            "\u{feff}PAID, Payer Name ,note,Amount\r\n2024/02/29 13:45,Zoë,x,\"1,234.50\"\r\n15.03.2024,Bo,, \r\n",
            &[],
        ),
        ("payer_name;amount;paid;\rZoë;1.234,5;29 Feb 2024 1:45 PM;\rBo;;3/15/2024;\r", &[]),
        ("payer_name, amount, paid\nZoë, \"1,234.5\", 2024-02-29 13:45\nBo, , 2024-03-15\n", &[]),
        (
            "Payments, by amount\n\npayer_name\tamount\tpaid\n\t\t\nZoë\t1234,5\t2024-02-29 13:45:00\n\nBo\t\t2024-3-15\n",
            &[LossKind::Empty, LossKind::AboveHeader],
        ),
    ] {
        assert_eq!(
            read(content),
            Ok((expected.map(String::from).to_vec(), losses.to_vec())),
            "{content}"
        );
    }
}

#[test]
fn what_is_unclear_names_its_cause() {
    let long = format!("\"{}", "line\n".repeat(4 << 20));
    for (record, message) in [
        (
            &b"Bo,1,03/04/2024"[..],
            "2: column `paid`: \"03/04/2024\" is ambiguous: the day or the month may come first",
        ),
        (b"Bo,\"1,234\",2024-01-01", "2: column `amount`: \"1,234\" is ambiguous"),
        (
            b"Bo,1,2024-01-01T00:00:00+02:00",
            "2: column `paid`: \"2024-01-01T00:00:00+02:00\" has an offset",
        ),
        (b"Bo,72F,2024-01-01", "2: column `amount`: \"72F\" is no valid DOUBLE"),
        (b"Bo,1,", "2: column `paid`: \"\" is NULL, and the column is NOT NULL"),
        (b"Bo,1,2024-01-01\nZo\xeb,1,2024-01-01", "3: this line is not UTF-8"),
        (b"Bo,1", "2: this record has 2 fields, and the header has 3"),
        (b"\"Bo,1,2024-01-01", "2: a quote in this record is never closed"),
        (b"\"B\"o,1,2024-01-01", "2: text follows a closing quote"),
        (long.as_bytes(), "2: this record is longer than the limit of 16 MiB"),
    ] {
        let error = read([b"payer_name,amount,paid\n", record].concat()).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
    assert!(
        read("payer_name,paid\n")
            .unwrap_err()
            .starts_with("1: column `amount`: the header has no such column")
    );
    let wide: String = (0..30).map(|number| format!("extra_{number},")).collect();
    let error = read(format!("payer_name,paid,{wide}Amonut\n")).unwrap_err();
    assert!(error.contains("no such column; it has \"Amonut, "), "{error}");
    assert!(
        read("Bo,1,2024-01-01\n").unwrap_err().starts_with("1: no header names a column of `t`")
    );
}

#[test]
fn what_the_csv_crate_writes_reads_back() {
    #[derive(Table, Debug, PartialEq)]
    struct Note {
        id: i32,
        text: String,
    }
    let mut is_first = true;
    for_seeds(|random| {
        // One file is long enough for records to straddle the reader's chunks.
        let count = if std::mem::take(&mut is_first) { 60_000 } else { 20 };
        let pieces = ["a", "é", ",", "\"", "\n", "\r\n", " ", ";"];
        let text = |random: &mut fastrand::Rng| {
            (0..random.u8(0..9)).map(|_| pieces[random.usize(..8)]).collect()
        };
        let notes: Vec<Note> = (0..count).map(|id| Note { id, text: text(random) }).collect();
        let ending =
            if random.bool() { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
        let mut writer = csv::WriterBuilder::new().terminator(ending).from_writer(Vec::new());
        writer.write_record(["id", "text"]).unwrap();
        notes
            .iter()
            .for_each(|note| writer.write_record([&note.id.to_string(), &note.text]).unwrap());
        let csv = file("notes.csv", writer.into_inner().unwrap());
        assert_eq!(
            rows(
                sql!("SELECT * FROM t" => Note, t: Note = FileSystem::new(&csv.path).format(Csv::new().keep_spaces()))
            ),
            notes
        );
    });
}

#[test]
fn the_other_numbers_of_a_column_say_what_a_mark_means() {
    for (amounts, first) in [
        (["15.000", "0,5", "1"], Some("15000.0")),
        (["15,000", "1.234.567", "1"], Some("15.0")),
        (["15,000", "1,234.5", "1"], Some("15000.0")),
        (["15.000", "0.125", "1"], Some("15.0")),
        (["15.000", "2.125", "1"], None),
        (["15.000", "0,5", "0.5"], None),
    ] {
        let records = amounts.map(|amount| format!("Bo;{amount};2024-01-01\n")).concat();
        match (read(format!("payer_name;amount;paid\n{records}")), first) {
            (Ok((rows, _)), Some(first)) => {
                assert_eq!(rows[0], format!("+I[Bo, {first}, 2024-01-01T00:00]"))
            }
            (Err(error), None) => assert!(error.contains("is ambiguous"), "{error}"),
            (outcome, _) => panic!("{amounts:?} gave {outcome:?}"),
        }
    }
}

#[test]
fn what_comes_further_down_cannot_change_the_meaning_in_silence() {
    let early = "payer_name\tamount\tpaid\n".to_owned() + &"Bo\t1.234\t2024-01-01\n".repeat(300);
    for (late, cause) in [
        ("Bo\t1.234,5\t2024-01-01", "has a decimal comma"),
        ("amount\tpayer_name\tpaid", "the header in another order"),
    ] {
        let error = read(format!("{early}{late}")).unwrap_err();
        assert!(error.starts_with("302: ") && error.contains(cause), "{error}");
    }
    let (rows, losses) =
        read("payer_name,amount,paid\nPAYER_NAME,Amount,Paid\n \"a,b\" ,1,2024-01-01").unwrap();
    assert_eq!(
        (&rows[0][..], losses),
        ("+I[a,b, 1.0, 2024-01-01T00:00]", vec![LossKind::RepeatedHeader])
    );
}

#[test]
fn json_is_not_taken_for_a_header() {
    let object = r#"{"id":1,"payer_name":"Bo","paid":"2024-01-01","amount":1}"#;
    let indented = "[\n{\n\"amount\": 1\n}\n]\n";
    for content in [object, &format!("{object}\n"), &format!("[{object}]\n"), indented, "{\"x\":1}"]
    {
        let error = read(content).unwrap_err();
        assert!(error.contains("this is JSON, but `t` is read as CSV"), "{error}");
    }
    let (rows, _) = read("{\"source\": 1}\npayer_name,amount,paid\nBo,1,2024-01-01\n").unwrap();
    assert_eq!(rows, ["+I[Bo, 1.0, 2024-01-01T00:00]"]);
}

#[test]
fn two_names_that_are_only_like_one_column_are_refused() {
    let with = |names| read(format!("payer_name,{names},paid\nBo,1,2,2024-01-01\n"));
    let error = with("Amount,AMOUNT").unwrap_err();
    assert!(error.contains(r#"letter case or spacing, "Amount" and "AMOUNT""#), "{error}");
    assert_eq!(with("Amount,amount").unwrap().0, ["+I[Bo, 2.0, 2024-01-01T00:00]"]);
}
