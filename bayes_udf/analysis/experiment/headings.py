"""What a column's heading suggests. It picks the user's column, and otherwise only raises or settles a question."""

import re
from functools import lru_cache

from bayes_udf.analysis.groups import key

_LONGEST_NAME = 50  # characters of a heading that a message quotes, so that it stays readable
_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]*|[$€£%#]")

_IDENTIFIER = r"(?:id|uuid|guid|key|no|nr|num|number|nummer|ref|urn|hash|code|name|address|番号|编号|번호)"
_PERSON = (
    r"(?:user|usr|visitor|customer|cust|client|e ?mail|person|member|subscriber|player|patient|participant|"
    r"respondent|student|subject|shopper|buyer|guest|worker|employee|donor|voter|child|applicant|recipient|learner|"
    r"cookie|anonymous|distinct|kunden?|nutzer|benutzer|usu[aá]rio|cliente|utilisateur|"
    r"supporter|pupil|constituent|kullanıcı|müşteri|회원|고객|사용자|"
    r"alumno|aluno|mitglied|membre|utente|gebruiker|会員|пользовател[ья]|клиента?|用户|客户|访客|ユーザー?|顧客)"
)
_PERSON_WITH_ID = re.compile(
    rf"(?:\w+ )*?{_PERSON}(?: ?(?:pseudo|unique|anonymous))? ?{_IDENTIFIER}(?: hash)?|"
    rf"{_PERSON}s (?:id|uuid|key)|id ?{_PERSON}|uid|mrn|device ?id(?: hash)?|"
    r"(?:randomi[sz]ation )?unit ?id|targeting ?key"
)
_SESSION = re.compile(rf"(?:\w+ )*?(?:session|visit) ?{_IDENTIFIER}")
_KEY = re.compile(
    r"(?:\w+ )+(?:id|uuid|guid|key|no|nr|number)|id(?: \w+)+|(?:order|session|visit|transaction|account)id|"
    r"(?:\w+ )*(?:sku|ean|upc|asin|isbn)|(?:product|item|article) code|\w+(?:nummer|番号|编号|单号|번호)"
)
_DEVICE = re.compile(r"idf[av]|[ga]aid|adid|msisdn|imei|[cv]id|[ug]uid|(?:\w+ )+(?:hash|token|ref)")
_THING = re.compile(
    r"\b(?:ad|adset|creative|campaign|product|item|sku|offer|page|event|message|content|article|batch|variant|"
    r"variation|test|experiment|store|shop|site|school|class|city|region|market|team|cluster|group)\b"
)
_BARE_PERSON = re.compile(rf"(?:hashed )?{_PERSON}|\w+ e ?mail|unique ?id")
_VARIANT = re.compile(
    r"(?:(?:test|ab|a b|experiment|exp|treatment) ?)?(?:variant|variante|variation|arm|group|bucket|version)"
    r"(?: (?:name|id|key))?"
)
_EXPERIMENT = re.compile(
    rf"(?!.*\b(?:pre|post|days?|in|since|before|after)\b)(?:\w+ )*(?:experiment|test|exp) ?{_IDENTIFIER}?"
    rf"|(?:metric|kpi)(?: ?{_IDENTIFIER})?"
)
_TRAIT = re.compile(
    r"(?:(?:user|customer|visitor|geo|traffic|utm|acquisition) )?"
    r"(?:(?P<fixed>country|region|city|market|gender|sex|age (?:group|band)|pa[ií]s|pays|land|страна|регион|город)|"
    r"device|platform|os|operating system|browser|source|new user|is new|returning|платформа)"
    r"(?: (?:type|category|code|name))?"
)
_BOTS = re.compile(r"(?:is )?(?:bot|robot|crawler)(?: flag)?|(?:http )?user ?agent")
_CURRENCY = re.compile(r"(?:currency|ccy|moneda|moeda|währung|devise|валюта)(?: code)?")
_ONE_CURRENCY = re.compile(r"\b(?:usd|eur|gbp)\b|[$€£]")
_IDENTIFIERS = re.compile(rf"\b{_IDENTIFIER}\b|#")
_CONTROL = re.compile(
    r"(?:(?:is|in) ?)?(?:control|ctrl|hold ?out|baseline|placebo)(?: (?:flag|ind|indicator))?"
)
_ORDER = re.compile(
    r"(?!.*\b(?:order of\b|(?!sales|purchase|first|last|per)\w+ order$)).*"
    r"(?:\b(?:order|transaction|invoice|receipt|pedido|bestell\w*|commande|заказа?)(?:id)?\b|订单|注文)"
)
_LIKE_AN_ORDER = re.compile(
    r"(?:\w+ )*(?:order|transaction|invoice|checkout|basket|purchase|sale|deal|opportunity)s? (?:id|uuid|key|ref)"
)
_OF_A_PAYMENT = re.compile(r"(?:\w+ )*(?:payment|charge|install?ment)s? (?:id|uuid|key|ref|no|nr|number)")
_MONEY = re.compile(
    r"\b(?:revenue|rev|amount|spen[dt]|price|value|gmv|profit|income|cost|sales|turnover|earnings?|usd|eur|gbp|umsatz|"
    r"receita|ingresos|vendas|ventas|valor|montant|выручка)\b|[$€£]|金[额額]|売上"
)
_PAYMENT = re.compile(
    r"(?!.*\b(?:total|lifetime|cumulative)\b).*\b(?:amount|amt|payment|paid|charged?|fee|install?ment)\b.*"
)
_TAKINGS = re.compile(
    r"\b(?:revenue|gmv|[ma]rr|ltv|sales|turnover|umsatz|receita|ingresos|vendas|ventas|выручка)\b|売上"
)
# A span of time, such as sales_cycle_days, but not revenue_30_days.
_SPAN = re.compile(r"^\D*(?:days|weeks|hours|minutes|duration|length)", re.IGNORECASE)
_SPENDING = re.compile(r"\b(?:spen[dt]|budget)\b")
_RESULTS = re.compile(r"\b(?:result|conv|click|install|lead|purchase|impression|sign ?up)")
_MISHAP = re.compile(r"\b(?:bounc|error|crash|time ?out|exit|fail|late$)")
_OF_ONE_LINE = re.compile(
    r"(?!.*\b(?:total|order) price)^.*\b(?:price|unit|qty|quantity|line|lineitem|item|payment|install?ment)\b"
)
_AVERAGE = re.compile(
    r"\b(?:avg|average|mean|median|rate|ratio|per|pct|percent|aov|arpp?u|ctr|cvr|cr|rpm|cp[mca]|roas)\b|%"
)
_VALUE = re.compile(r"(?:(?:measure|metric) )?(?:values?|valor|wert|valeur)")
_STANDARD_ERROR = re.compile(r"\b(?:se|sem|s e|stderr|(?:std|standard) err(?:or)?)\b")
_VARIANCE = re.compile(r"\bvariance\b|^var\b(?! [a-z]$)|\bvar$")
_PERCENT = re.compile(r"\b(?:pct|perc|percent(?:age)?|ctr)\b|%")
_RATE = re.compile(
    r"\b(?:(?:conv\w*|click\w*|through|open|bounce|retention|churn|success|response|engagement|"
    r"activation|completion|sign ?up|purchase) rate|cvr|cr)\b"
)
_LEVEL = re.compile(
    r"\b(?:rating|stars|nps|csat|satisfaction|latency|ms|lcp|ttfb|(?:load|loading|response) time|"
    r"aht|(?:resolution|handle|handling|wait|waiting|delivery) (?:time|days|hours|minutes|mins?|seconds|secs?)|"
    r"(?:time|days|hours|minutes|seconds) to|score|grade|pain|weight|bmi|pressure|temperature)\b"
)
_BALANCE = re.compile(r"\b(?:bal|balance|saldo|outstanding)\b|^(?:current )?[ma]rr(?: usd| eur)?$")
_DURATION = re.compile(r"\b(?:duration|time|seconds|secs?|minutes|mins?|ms|latency)\b")
_LENGTH = re.compile(
    r"(?!.*\b(?:total|sum\b|watch|play|listen|read|view|engag|usage|activ)).*\b(?:length|duration)\b.*"
)
_TASK = re.compile(
    r"(?!.*\b(?:total|spent|on\b|watch|play|listen|read|view|engag|usage|activ)).*\b(?:time|duration|latency)\b.*"
)
_EVENT = re.compile(r"\b(?:event|action|activity|page|screen|url|step|type|status|product|item|category)\b")
_STEP = re.compile(r"\b(?:step|funnel|stage)\b")
_SUCCESSES = re.compile(r"\b(?:conv|order|purchas|sign ?up|lead|install|success|bought|booking|transaction)")
_COUNT = re.compile(
    r"n|#|(?:\w+ )?(?:count|cnt|freq|frequency|total)|(?:\w+ )*(?:users|visitors|people|customers)"
)
_REPEATS = {
    noun: re.compile(rf"(?!.*\buniq)(?:\S+ )*?(?:{noun}{others})(?: count)?")
    for noun, others in {
        "sessions": "|sitzungen|sesiones|sessões|сеансы",
        "visits": "|besuche|visitas|visites|визиты",
        "views": "|pageviews|просмотры",
        "impressions": "|impr|impressionen|impresiones|impressões|показы",
        "clicks": "|click|klicks|clics|cliques|клики",
        "requests": "|hits",
    }.items()
}
_IMPRESSION = re.compile(r"\b(?:impressions?|impr?)\b")
_PEOPLE = re.compile(r"(?:(?:total|unique|active|n|num) )?(?:users|visitors|people|reach)")
_NUMBER_OF = re.compile(r"\b(?:count|cnt|num|number of|qty|quantity)\b")
_TALLY = re.compile(
    r"\b(?:total|sum|n|nb|click|view|visit|usage|volume|distance|amt|pay|payment|paid|fee|bill|basket|deposit|"
    r"donation|gift|refund|discount|tip|tax|fare|charge|betrag|importe|monto|сумма)s?\b"
)
_PLURAL = re.compile(r"[^\W\d_]{2,}(?<![siu])s\b")
_REVERSAL = re.compile(r"\b(?:refund|return|cancel|chargeback|dispute)")
_RETENTION = re.compile(r"\b(?:retain|retention|surviv|remaining|still)")
_DATE = re.compile(r"date|datum|fecha|time|\b(?:day|week|ts|dt|ds|at|created|jour|tag)\b")
_TIME_OF_ROW = re.compile(
    r"(?:(?:event|visit|session|order|purchase|transaction|activity|collector|derived|start|"
    r"entry|test|experiment|campaign|exposure|exposed|assignment|assigned) ?)?"
    r"(?:date|day|time|date ?time|time ?stamp|tstamp|ts|dt|ds|at)(?: utc)?|"
    r"(?:first )?(?:exposure|exposed|assignment|assigned|enroll?ed|enroll?ment|bucketed|allocated|entered|sent|send|"
    r"mail(?:ed|ing)?(?= )|invited|randomi[sz](?:ed|ation)|"
    r"(?:session|visit) start(?:ed)?)(?: (?:at|on|date|dt|time|ts|timestamp))?|"
    r"reporting (?:starts|date)|week (?:start|end)(?:ing)?(?: date)?|"
    r"fecha(?: hora)?|data(?: hora)?|datum|дата(?: визита| события)?|日期|日付|날짜|tarih|"
    r"(?:paid|payment|ordered|purchased|placed|converted|occurred|received|searched|answered|viewed) "
    r"(?:at|on|date|time)"
)
_WHEN = re.compile(r"(?:\w+ )+(?:at|on|(?<!to )date|timestamp)(?: utc)?")
_OF_USER = re.compile(r"\b(?:birth|dob|sign|regist|join|first|last|install|user|customer|account|member)")
_PLACE_OR_SLOT = re.compile(
    r"\b(?:city|zone|region|market|area|store|site|hub|warehouse|date|day|week|hour|slot|window|shift|daypart)\b"
)
_CLUSTER = re.compile(
    r"(?:store|shop|branch|outlet|restaurant|geo|dma|city|region|market|school|class(?:room)?|clinic|hospital|"
    rf"village|teacher|agent|cluster)(?: ?{_IDENTIFIER}| #)?"
)
_PAIR = re.compile(r"(?:matched )?pair(?: (?:id|no|nr|number))?")
_PERIOD = re.compile(
    r"(?:(?:test|experiment|campaign|study|time) )?(?:period|phase)(?: (?:name|type|label))?|"
    r"time ?point|pre (?:or )?post|before (?:or )?after"
)
_AFTER = re.compile(r"(?:is )?(?:post|after)(?: (?:period|treatment|launch|flag))?")
_COUNTED_DAY = re.compile(r"(?:(?:test|experiment) )?(?:day|week)(?: (?:no|num|number|index|of test))?")
_LOWER = re.compile(
    r"\b(?:churn|bounc|refund|error|latenc|crash|cancel|unsub|complain|fail|abandon|drop ?(?:off|out)|delay|wait|"
    r"defect|fraud|chargeback|support (?:request|ticket|contact|call)|spam|uninstall|time ?out|opt(?:ed)? ?out|"
    r"death|died|mortalit|attrition|dispute|"
    r"reject|cost|symptom|cough|nausea|depress|anxiet|seizure|relaps|recurrence|infect|readmi|injur|accident|adverse|"
    r"escalat|no ?show|missed|declined|denied|downgrad|stock ?out|violation|defaulted|"
    r"exceptions?\b|status returned|returned (?:order|item)|complication|fatal|toxic|absen|arrest|crime|overdue)"
    r"|\b(?:pain|late(?=$| deliver| arriv| pay| order| ship| flag)|"
    r"ms|cpa|cpc|cac|lcp|ttfb|exits?|tickets|load(?:ing)? time|response time|page load|"
    r"aht|(?:resolution|handle|handling|delivery) (?:time|days|hours|minutes|mins?)|(?:time|days|seconds) to)\b"
)
_HIGHER = re.compile(
    r"\b(?:conver|bought|buy|purchas|order|revenue|sale|ret(?:ention|ain)|renew|click|sign(?:ed)? ?up|enrol|subscri|"
    r"profit|earning|income|engag|activ|install|complet|success|paid|payment|rating|satisf|booking|booked|regist)"
    r"|\b(?:umsatz|receita|ingresos|vendas|ventas|выручка|sold)\b|^(?:amount|monto|montant|importe|betrag|金额|金額)$"
    r"|\bvalor (?:da )?compra|\bсумма заказа|売上|(?:購入|订单|实付|支付)金[额額]|(?:결제|구매)금액"
    r"|\b(?:ctr|cvr|gmv|mrr|arr|aov|arpu|ltv|margin|nps|csat|leads?|spen[dt]|cart|basket|fares?|checkouts?|"
    r"transactions|transaction (?:amount|value)|sessions|visits|(?:page ?)?views|"
    r"resolved|solved|correct|delivered|on time|replied)\b|^(?:(?:is|was|has|e ?mail|push) )?opened$"
)
_PLAINLY_BAD = re.compile(
    r"(?:(?!\w+ed |to |until |before |between |since |per |good |saves? )\S+ ){0,3}"
    r"(?:churn(?:ed)?|bounce[ds]?|refund(?:ed|s)?|errors?|latency|crash(?:ed|es)?|cancel(?:l?ed|s|lations?)?|"
    r"unsub(?:s|scribe[ds]?)?|complain(?:ed|ts?)|fraud|chargebacks?|uninstall(?:ed|s)?|load time|"
    r"exceptions?|status returned|late|opt(?:ed)? ?outs?|escalat(?:ed|ions?))"
    r"(?: (?:rate|flag|count|amount|ms|d|true|yes))*"
)
_HTTP_ERROR = re.compile(
    r"(?:status|http|response)(?:.?code)? [45](?:[0-9]{2}|xx|\*)(?!\w)|5xx", re.IGNORECASE
)
_NEGATED = re.compile(r"\b(?:no|not|non|without|free|never)\b")


def heading_key(cell: object) -> str:
    """Return a form of the heading that is the same however its letter case and spaces are written."""
    return "" if cell is None else key(cell)


def called(name: str) -> str:
    """Return a column's name in quotation marks, shortened for use in an error message.

    Braces would be taken for places to fill.
    """
    short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 9]}…{name[-8:]}"
    return f"“{short.replace('{', '(').replace('}', ')')}”"


@lru_cache(maxsize=1024)
def _words(heading: str) -> str:
    """Return the heading's words in lower case, whether it was written userId, USER_ID or "User ID"."""
    return " ".join(_WORD.findall(heading[:100])).lower()


def letters(heading: str) -> str:
    """Return a form of the heading that is the same for UniqueID and "UNIQUE ID"."""
    return _words(heading).replace(" ", "")


def person_rank(heading: str) -> int:
    """Return how surely it names a person: 3 for user_id, 2 for user or e-mail, 1 for a bare id, and otherwise 0."""
    words = _words(heading)
    if _PERSON_WITH_ID.fullmatch(words):
        return 3
    return 2 if _BARE_PERSON.fullmatch(words) else int(words == "id")


def says_session(heading: str) -> bool:
    return bool(_SESSION.fullmatch(_words(heading)))


def says_key(heading: str) -> bool:
    """Return whether it holds the ids of something named, so that two tables with it speak of the same things."""
    return bool(_KEY.fullmatch(_words(heading))) or person_rank(heading) > 1


def may_name_a_person(heading: str) -> bool:
    """Return whether it is the id of something that is not known to be a product, an order, a store or the like."""
    words = _words(heading)
    is_an_id = (says_key(heading) and not words.endswith(("no", "nr", "number"))) or _DEVICE.fullmatch(words)
    return bool(is_an_id) and not (_THING.search(words) or says_order(heading))


def numbers_rows(heading: str) -> bool:
    """Return whether it may only number the rows of its own table."""
    return _words(heading) in ("", "#", "id", "no", "index", "row", "column", "unnamed", "x")


def says_trait(heading: str) -> bool:
    """Return whether it describes a user in a way by which traffic is often split."""
    return bool(_TRAIT.fullmatch(_words(heading)))


def says_fixed_trait(heading: str) -> bool:
    """Return whether no variant could have changed it, as one that promotes an app changes the platform."""
    return bool((found := _TRAIT.fullmatch(_words(heading))) and found["fixed"])


def says_bots(heading: str) -> bool:
    """Return whether it could tell bots from people."""
    return bool(_BOTS.fullmatch(_words(heading)))


def says_currency(heading: str) -> bool:
    return bool(_CURRENCY.fullmatch(_words(heading)))


def is_unconverted(heading: str) -> bool:
    """Return whether it is money of which the heading names no one currency, and no rate to multiply it by."""
    return says_money(heading) and " * " not in heading and not _ONE_CURRENCY.search(_words(heading))


def things_named(heading: str) -> str:
    """Return the heading without the words that say it holds ids, so that store_id is the same as "Store No"."""
    return _IDENTIFIERS.sub("", _words(heading)).replace(" ", "")


def says_control(heading: str) -> bool:
    """Return whether a 1 or a yes under it marks the control, and not the treatment."""
    return bool(_CONTROL.fullmatch(_words(heading)))


def says_variant(heading: str) -> bool:
    return bool(_VARIANT.fullmatch(_words(heading)))


def says_experiment(heading: str) -> bool:
    """Return whether its labels name experiments or metrics, whose rows must not be added together."""
    return bool(_EXPERIMENT.fullmatch(_words(heading))) and not says_average(heading)


def says_order(heading: str) -> bool:
    return bool(_ORDER.match(_words(heading)))


def names_orders(heading: str) -> bool:
    return (says_order(heading) and says_key(heading)) or bool(_LIKE_AN_ORDER.fullmatch(_words(heading)))


def names_payments(heading: str) -> bool:
    return bool(_OF_A_PAYMENT.fullmatch(_words(heading)))


def says_of_whole_order(heading: str) -> bool:
    return says_order(heading) or "total" in _words(heading).split()


def says_of_one_line(heading: str) -> bool:
    """Return whether it belongs to one line of an order, as the price of each of two tickets does."""
    return bool(_OF_ONE_LINE.search(_words(heading)))


def says_money(heading: str) -> bool:
    return bool(_MONEY.search(_words(heading)))


def says_payment(heading: str) -> bool:
    """Return whether it is one payment, and no total of several."""
    return bool(_PAYMENT.fullmatch(_words(heading)))


def says_takings(heading: str) -> bool:
    """Return whether it is the money that a user brought in, and not the worth of an order."""
    is_other = says_order(heading) or says_average(heading) or says_level(heading) or _SPAN.search(heading)
    return bool(_TAKINGS.search(_words(heading))) and not is_other


def says_spending(heading: str) -> bool:
    return bool(_SPENDING.search(_words(heading)))


def says_results(heading: str) -> bool:
    """Return whether it counts what an advertiser pays for."""
    return bool(_RESULTS.search(_words(heading)))


def says_mishap(heading: str) -> bool:
    """Return whether it can go wrong in each of a user's rows, so that users with more rows more often have one."""
    return bool(_MISHAP.search(_words(heading)))


def says_average(heading: str) -> bool:
    return bool(_AVERAGE.search(_words(heading)))


def says_value(heading: str) -> bool:
    """Return whether it holds the values of whatever another column names."""
    return bool(_VALUE.fullmatch(_words(heading)))


def says_standard_error(heading: str) -> bool:
    return bool(_STANDARD_ERROR.search(_words(heading)))


def says_variance(heading: str) -> bool:
    return bool(_VARIANCE.search(_words(heading)))


def says_percent(heading: str) -> bool:
    """Return whether 0.8 under it may well mean 0.8%."""
    return bool(_PERCENT.search(_words(heading)))


def says_rate(heading: str) -> bool:
    """Return whether it is a share of users, so that a value above 1 can only be a percentage."""
    return bool(_RATE.search(_words(heading))) or says_percent(heading)


def says_level(heading: str) -> bool:
    """Whether it is a level that is averaged, as a rating or a latency is, and not an amount that adds up."""
    return bool(_LEVEL.search(_words(heading)))


def says_balance(heading: str) -> bool:
    return bool(_BALANCE.search(_words(heading)))


def says_duration(heading: str) -> bool:
    return bool(_DURATION.search(_words(heading)))


def says_length(heading: str) -> bool:
    """Return whether it is how long the row's own session, call or the like lasted."""
    return bool(_LENGTH.fullmatch(_words(heading)))


def times_a_task(heading: str) -> bool:
    """Return whether it is how long something took, which is not 0 for one who never did it, as time watched is."""
    return bool(_TASK.fullmatch(_words(heading)))


def says_event(heading: str) -> bool:
    """Return whether its labels say what a user did in that row."""
    return bool(_EVENT.search(_words(heading)))


def names_events(heading: str) -> bool:
    """Return whether its labels are different kinds of event, and not the ways in which one kind can end."""
    return says_event(heading) and "status" not in _words(heading)


def says_step(heading: str) -> bool:
    """Whether its labels are the steps of a funnel."""
    return bool(_STEP.search(_words(heading)))


def says_successes(heading: str) -> bool:
    return bool(_SUCCESSES.search(_words(heading))) and not says_money(heading)


def adds_up(heading: str) -> bool:
    """Return whether it is plainly money or successes, of which a blank means none."""
    return says_money(heading) or says_successes(heading)


def tallies(heading: str) -> bool:
    """Return whether it names something that adds up, as money, counts and time spent do."""
    is_tally = _TALLY.search(_words(heading)) or says_duration(heading) or says_number_of(heading)
    return bool(is_tally) or adds_up(heading) or says_order(heading)


def is_plural(heading: str) -> bool:
    return bool(_PLURAL.search(_words(heading)))


def says_count(heading: str) -> bool:
    """Return whether it counts people or rows, as the last column of a GROUP BY does."""
    return bool(_COUNT.fullmatch(_words(heading)))


def says_number_of(heading: str) -> bool:
    """Return whether it counts things, so that it is added up even if no row has more than one."""
    return bool(_NUMBER_OF.search(_words(heading)))


def repeats_counted(heading: str) -> str | None:
    """Return what it counts, such as "sessions", if one user may well have several of them."""
    return next((noun for noun, words in _REPEATS.items() if words.fullmatch(_words(heading))), None)


def says_impression(label: str) -> bool:
    """Return whether an event of that name is one showing of an ad or the like."""
    return bool(_IMPRESSION.search(_words(label)))


def counts_people(heading: str) -> bool:
    return bool(_PEOPLE.fullmatch(_words(heading)))


def says_reversal(heading: str) -> bool:
    """Return whether it undoes a success, as a refund does."""
    return bool(_REVERSAL.search(_words(heading)))


def says_retention(heading: str) -> bool:
    return bool(_RETENTION.search(_words(heading)))


def says_date(heading: str) -> bool:
    return bool(_DATE.search(_words(heading)))


def says_time_of_row(heading: str) -> bool:
    """Whether it says when the row happened, and not, for instance, when the user signed up or was last seen."""
    return bool(_TIME_OF_ROW.fullmatch(_words(heading)))


def says_time_of_event(heading: str) -> bool:
    """Return whether it is a date, and none of the user's own, such as when they signed up."""
    return says_date(heading) and not describes_user(heading)


def describes_user(heading: str) -> bool:
    """Return whether it says something of the user as a whole, as signup_date or last_order_id does."""
    return bool(_OF_USER.search(_words(heading)))


def says_when_it_happened(heading: str) -> bool:
    """Return whether it is like converted_at, which is blank for those who did not."""
    return bool(_WHEN.fullmatch(_words(heading)))


def says_place_or_slot(heading: str) -> bool:
    return bool(_PLACE_OR_SLOT.search(_words(heading)))


def says_cluster(heading: str) -> bool:
    """Return whether it names something, such as a store or a school, that is often assigned as a whole."""
    return bool(_CLUSTER.fullmatch(_words(heading)))


def says_pair(heading: str) -> bool:
    """Return whether it could say which units were matched before they were assigned."""
    return bool(_PAIR.fullmatch(_words(heading)))


def says_period(heading: str) -> bool:
    """Return whether it could tell the rows from before a test from the rest."""
    return bool(_PERIOD.fullmatch(_words(heading))) or says_after(heading)


def says_after(heading: str) -> bool:
    """Return whether a 0 under it could mark a row from before the test."""
    return bool(_AFTER.fullmatch(_words(heading)))


def counts_days(heading: str) -> bool:
    """Return whether small numbers under it would be the days or the weeks of the test."""
    return bool(_COUNTED_DAY.fullmatch(_words(heading)))


def suggests_lower(text: str) -> bool | None:
    """Return True if the name suggests that less is better (churn), False if more (revenue), and otherwise None."""
    words = _words(text)
    if _HTTP_ERROR.search(text):
        return True
    if _NEGATED.search(words):
        return None
    return True if _LOWER.search(words) else False if _HIGHER.search(words) else None


def is_plainly_bad(text: str) -> bool:
    """Return whether it ends in a mishap, and is not such as prevented_churn, so that nobody could want more."""
    return bool(_PLAINLY_BAD.fullmatch(_words(text)) or _HTTP_ERROR.search(text))
