use uphill_game::Domain;

use super::*;

fn parse(text: &str) -> Result<Condition, String> {
    Condition::parse(text, &settings())
}

fn settings() -> [Setting; 5] {
    let real = Domain::Real { min: 0.0, max: 9.0 };
    let choice = Domain::Choice(["1", "1e-05", "acs", "mmas"].map(String::from).into());
    let domains = [
        ("x", real.clone()),
        ("sp.n", Domain::Int { min: 0, max: 9 }),
        ("kind", choice),
        ("on", Domain::Bool),
        ("is-off", real),
    ];
    domains.map(|(name, domain)| Setting {
        name: name.into(),
        about: String::new(),
        domain,
        default: Value::Absent,
    })
}

#[test]
fn conditions_mean_what_they_say_and_read_back_the_same() {
    let values = [2.5.into(), 3.into(), "1".into(), true.into(), Value::Absent];
    for (text, spelled, holds) in [
        ("x>2&&sp.n==3.0", "x > 2 and sp.n == 3", true),
        ("on or x < 1 and x > 3", "on or x < 1 and x > 3", true),
        ("(on | x < 1) & x > 3", "(on or x < 1) and x > 3", false),
        ("kind %in% c(1, \"acs\")", "kind in ['1', 'acs']", true),
        ("sp.n not in ('3', -1e0,)", "not (sp.n in [3, -1])", false),
        ("!kind == 'mmas'", "not (kind == 'mmas')", true),
        ("x - (1 - sp.n) * 2 >= 13 / 2", "x - (1 - sp.n) * 2 >= 13 / 2", true),
        ("-x < -2 and on == TRUE", "0 - x < -2 and on == true", true),
        ("`is-off` < 1 or not `is-off` < 1", "`is-off` < 1 or not (`is-off` < 1)", false),
        ("`is-off` != 1 or on", "`is-off` != 1 or on", true),
        ("sp.n %in% 1:3 & kind %in% c(0:1)", "sp.n in [1:3] and kind in [0:1]", true),
        ("x %in% 3:-1 | sp.n %in% c(1L, 4:9)", "x in [-1:3] or sp.n in [1, 4:9]", false),
        ("kind %in% 'acs' | kind == c('1')", "kind in ['acs'] or kind == '1'", true),
        ("kind == 0.00001", "kind == '1e-05'", false),
        ("-sp.n %% 2L == 1", "(0 - sp.n) %% 2 == 1", true),
        ("2 * sp.n %% 2 == 2", "2 * sp.n %% 2 == 2", true),
        ("x %% -2 == -1.5 & -7 %/% 2 == -4", "x %% -2 == -1.5 and -7 %/% 2 == -4", true),
        ("-2^2 == -4 & (-2)**sp.n^1 == -8", "0 - 2 ^ 2 == -4 and (-2) ^ sp.n ^ 1 == -8", true),
        ("as.integer(kind) + on + (x > 9) == 2", "trunc(kind) + on + (x > 9) == 2", true),
        ("is.na(`is-off`) & !is.na(x)", "is.na(`is-off`) and not is.na(x)", true),
        ("is.na(as.numeric('acs') + 1)", "is.na(as.numeric('acs') + 1)", true),
        ("is.na(sp.n %% 0)", "is.na(sp.n %% 0)", true),
        ("min(x, `is-off`) < 9", "min(x, `is-off`) < 9", false),
        ("round(x) == 2 & pmax(x, sp.n, 1) == 3", "round(x) == 2 and max(x, sp.n, 1) == 3", true),
        ("ceiling(x) - floor(-x) == 6", "ceiling(x) - floor(0 - x) == 6", true),
        ("log2(8) + log10(100) == sqrt(abs(-25))", "log2(8) + log10(100) == sqrt(abs(-25))", true),
        ("log(exp(x)) > 2.49", "log(exp(x)) > 2.49", true),
        ("sp.n > '-9223372036854775808'", "sp.n > -9223372036854776000", true),
        ("not (`is-off` != 1 and x > 3)", "not (`is-off` != 1 and x > 3)", true),
    ] {
        let condition = parse(text).unwrap();
        assert_eq!((&*condition.to_string(), condition.holds(&values)), (spelled, holds));
        assert_eq!(parse(spelled), Ok(condition));
    }
}

#[test]
fn a_mistake_is_named() {
    let longer_when_spelled = ["x not in [1]"; 100].join(" or ");
    let deep = format!("{}on", "(".repeat(100_000));
    for (text, complaint) in [
        ("knid == 'acs'", "did you mean `kind`?"),
        ("kind == 'mmass'", "did you mean `mmas`?"),
        ("kind == acs", "text needs quotes"),
        ("x = 1", "use `==`"),
        ("1 < x < 2", "join them with `and`"),
        ("x == 'big'", "cannot compare"),
        ("x + 1", "true or false"),
        ("on and x", "true or false"),
        ("sin(x) > 1", "no function `sin`, only is.na, as.numeric"),
        ("round(x, 2) > 1", "takes one value"),
        ("sp.n % 2 == 0", "use `%%`"),
        ("x in 0.5:3", "two whole numbers"),
        ("x %in% seq(1, 3)", "plain values"),
        ("kind in 2:3", "unknown `kind` value"),
        ("kind + 1 > 2", "not a number"),
        (&longer_when_spelled, "too long"),
        ("x >", "ends too soon"),
        ("kind == 'acs", "never closed"),
        (&deep, "too long"),
    ] {
        let message = parse(text).unwrap_err();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn a_test_for_text_that_cannot_be_is_rewritten_to_mean_the_same() {
    for (text, if_it_applies, if_not) in [
        ("kind == 'gone'", false, false),
        ("!('gone' == kind)", true, false),
        ("kind != 'gone'", true, false),
        ("!(kind %in% c('gone', 'too'))", true, true),
    ] {
        let (lenient, slips) = Condition::parse_leniently(text, &settings()).unwrap();
        assert!(slips[0].contains("`gone`"), "{slips:?}");
        let strict = parse(&lenient.to_string()).unwrap();
        let holds = |kind| strict.holds(&[Value::Absent, Value::Absent, kind]);
        assert_eq!([holds("acs".into()), holds(Value::Absent)], [if_it_applies, if_not], "{text}");
    }
}
