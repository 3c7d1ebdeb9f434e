"""Pivot tables and summaries kept by hand, each of which holds 60 orders of 1,500 visitors against 90 of 1,600."""

import pytest

COUNTED = "--goal Orders --trials Visitors"
COMPACT = (
    "Row Labels,Visitors,Orders\nControl,1500,60\nUS,1000,45\nDE,500,15\nNew,1600,90\nUS,1100,70\nDE,500,20\n"
)
SHAPES = {
    "tabular": (
        "Country,Variant,Visitors,Orders\nDE,Control,500,15\n,New,500,20\nDE Total,,1000,35\n"
        "US,Control,1000,45\n,New,1100,70\nUS Total,,2100,115\nGrand Total,,3100,150\n",
        f"{COUNTED} --segment Country",
    ),
    "compact": (COMPACT, f"{COUNTED} --variant 'Row Labels' --where 'Row Labels=Control|New'"),
    "two rows of headings": (
        ",Control,,New,\nWeek,Visitors,Orders,Visitors,Orders\n1,500,15,500,20\n2,1000,45,1100,70\n",
        f"{COUNTED} --variant 'Control Orders' --variant 'New Orders'",
    ),
    "a rate under the total": (
        "Day,Visitors A,Orders A,Visitors B,Orders B\n1,400,12,410,25\n2,350,16,390,20\n3,380,14,420,22\n"
        "4,370,18,380,23\nTOTAL,1500,60,1600,90\nRate,,0.04,,0.05625\n",
        f"{COUNTED} --variant 'Orders A' --variant 'Orders B' --day Day",
    ),
    "measure names": (
        "Variant,Device,Measure Names,Measure Values\nA,tv,Visitors,500\nA,tv,Orders,15\nA,tv,CVR,0.03\n"
        "A,pc,Orders,45\nA,pc,Visitors,1000\nB,pc,Visitors,1100\nB,tv,Visitors,500\nB,tv,Orders,20\nB,pc,Orders,70\n",
        f"{COUNTED} --variant Variant",
    ),
    "counts by score": (
        "Score,A,B\n0,1440,1510\n1,60,90\nGrand Total,1500,1600\n",
        "--variant A --variant B --goal Score=1",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_layout_gives_the_same_counts(command, shape):
    printed = command(*SHAPES[shape])
    assert (printed.counts, printed.means) == ([1500, 1600], [60 / 1500, 90 / 1600])


def test_the_parts_under_each_variant_are_no_variants(command):
    assert '--where "Row Labels=Control|New"' in command(COMPACT, f"{COUNTED} --variant 'Row Labels'").refusal


def test_a_pivot_of_scores_is_asked_about_and_gives_their_mean(command):
    export, wide = (
        "Score,A,B\n1,10,5\n2,20,15\n3,30,25\n4,40,55\nGrand Total,100,100\n",
        "--variant A --variant B",
    )
    assert "This is a pivot table" in command(export, f"{wide} --goal liking").refusal
    printed = command(export, f"{wide} --goal Score")
    assert (printed.counts, printed.means) == ([100, 100], [3.0, 3.3])


def test_an_average_under_the_columns_is_no_user(command):
    export = "Who,A,B\n" + "".join(f"p{i},{i % 7},{i % 5}\n" for i in range(35)) + "Average,3,2\n"
    assert command(export, "--variant A --variant B --goal x").counts == [35, 35]


def test_a_standard_error_is_no_sd(command):
    def lift(heading, spreads):
        export = f"variant,n,mean,{heading}\nA,400,29,{spreads[0]}\nB,900,31,{spreads[1]}\n"
        row = command(export, f"--goal mean --trials n --sd mean '{heading}' --shares any").part("Metric")[0]
        return float(row["Lift low"])

    assert lift("Std. Error Mean", [0.5, 0.4]) == pytest.approx(lift("sd", [10, 12]))


def test_every_step_of_a_funnel_is_asked_about_at_once(command):
    export = "variant,step,n\nA,land,900\nA,cart,300\nA,pay,90\nB,land,910\nB,cart,330\nB,pay,99\n"
    refusal = command(export, "--goal step=pay --metric step=cart --trials n").refusal
    assert "step=pay / step=land" in refusal and "step=cart / step=land" in refusal


def test_a_last_row_that_may_be_a_person_stays(command):
    export = "Who,A,B\n" + "".join(f"p{i},{i % 7},{i % 5}\n" for i in range(35)) + "Max,3,2\n"
    assert command(export, "--variant A --variant B --goal x").counts == [36, 36]


def test_a_total_with_a_name_of_its_own_is_left_out_by_an_option(command):
    export = "name,visitors,orders\nAll pages,82217,2506\ncontrol,41230,1172\nnew,40987,1334\n"
    options = "--variant name --goal orders --trials visitors"
    assert '--where "name<>All pages"' in command(export, options).refusal
    assert command(export, f"{options} --where 'name<>All pages'").means == [1172 / 41230, 1334 / 40987]


def test_outer_labels_that_stand_once_above_equally_many_rows_are_filled_in(command):
    export = (
        "letter,region,outcome,people\nA,North,paid,50\n,,late,150\n,South,paid,70\n,,late,130\n"
        "B,North,paid,65\n,,late,135\n,South,paid,95\n,,late,105\nGrand Total,,,800\n,,,\nSource: made up,,,\n"
    )
    options = "--variant letter --goal outcome=paid --trials people"
    assert command(export, options).means == [120 / 400, 160 / 400]
    assert command(export, f"{options} --where region=South").means == [70 / 200, 95 / 200]


@pytest.mark.parametrize("notes", ["Source: Looker", "\nSource: Looker\n\nExported", "* Bots are left out"])
def test_notes_under_a_table_are_no_variants(command, notes):
    assert command(
        f"variant,visitors,orders\nA,1000,100\nB,1000,120\n{notes}\n", "--goal orders --trials visitors"
    ).means == [0.1, 0.12]


def test_a_pivot_table_whose_last_block_is_longer_loses_no_row(command):
    table = (
        "variant,device,visitors,orders\nA,PC,500,50\n,Phone,500,30\nB,PC,490,56\n,Phone,480,33\n,TV,30,9\n"
    )
    assert "Fill it in" in command(table, "--goal orders --trials visitors").refusal


def test_the_stages_of_a_funnel_may_be_named_as_headings(command):
    table = "Stage,Group,Count\nUsers,A,1000\nBought,A,100\nUsers,B,1000\nBought,B,120\n"
    assert command(table, "--variant Group --goal Bought --trials Users").means == [0.1, 0.12]
    assert (
        "Stage=Bought / Stage=Users"
        in command(table, "--variant Group --goal Stage=Bought --trials Count").refusal
    )


def test_a_variant_with_a_long_name_and_blanks_is_no_note(command):
    export = "variant,x\n" + "control,1\ncontrol,2\nNew one page,3\nNew one page,5\n" * 3 + "New one page,\n"
    assert command(export, "--goal x --blanks x zero").counts == [6, 7]


def test_a_total_with_no_label_is_left_out_with_the_workings_under_it(command):
    days = "".join(f"Mar {day},{1000 + day},{100 + 3 * day}\n" for day in range(1, 21))
    table = f"date,visitors,orders\n{days},20210,2630\n,17293,\n"
    assert (
        command(
            {"control.csv": table, "new.csv": table}, "--goal orders --trials visitors --cumulative no"
        ).counts
        == [20210] * 2
    )
