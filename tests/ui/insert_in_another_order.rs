use typed_table::prelude::*;

#[derive(Table)]
struct Transfer {
    payer: String,
    payee: String,
}

fn main() {
    let _ = sql!(
        "INSERT INTO booked SELECT payee, payer FROM transfers",
        transfers: Transfer = [],
        booked: Transfer = |_| {},
    );
}
