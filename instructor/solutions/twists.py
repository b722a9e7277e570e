"""How a term changes the puzzles that have one fixed answer.

A twist is one change to a story, as replacements in the day's solutions: in the question, and in
its answer. Any set of a puzzle's twists can be made together. `workbook/exercises/` lists the same
twists in the same order, as changes to the seals or to the graph.
"""

TWISTS: dict[str, list[dict[str, str]]] = {
    "delivery_dag": [
        {
            "they come too suddenly for anyone to choose a service by the forecast": (
                "while one lasts, more people pay for express"
            ),
            '"express": [': '"express": ["storm", ',
        },
        {
            "though nobody here acts on the ratings, and the customer has forgotten giving one by "
            "the next morning": "though we answer each one with a voucher, which wins some back",
            '"reorder": [': '"reorder": ["rating", ',
        },
        {
            "Out in the country we can't always offer it, and the routes": (
                "We offer it everywhere, and it sells no better in town. In the country the routes"
            ),
            '"rural", "impatience"]': '"impatience"]',
        },
        {
            "they rate harshly whatever happens, and they're quick to try another shop": (
                "and they're quick to try another shop, but they rate us just as others do"
            ),
            '"rating": ["late", "impatience"]': '"rating": ["late"]',
        },
    ],
    "predict_slopes": [
        {
            "the less it costs to pack each item": "the more it costs to pack",
            '"fee": ("positive", "zero")': '"fee": ("negative", "zero")',
        },
        {
            "and the less soup": "and the more chilled soup",
            '"sun": ("negative", "zero")': '"sun": ("positive", "zero")',
        },
        {
            "and less to dearer ones": "and more to dearer ones",
            '"shelf": ("zero", "positive")': '"shelf": ("zero", "negative")',
        },
        {
            "Promotions are scheduled": "Price rises are scheduled",
            "Both raise traffic,": "They lower traffic, money raises it,",
            "Money on promotions": "Money on price rises",
            '"servers": ("zero", "negative")': '"servers": ("zero", "positive")',
        },
        {
            "measures keenness, roughly": "measures keenness, with no error at all",
            '"survey": ("positive", "positive")': '"survey": ("positive", "zero")',
        },
        {
            "Keen shoppers visit more, and order more even at the same number of visits": (
                "Bargain hunters visit more, but order less than others who visit as often"
            ),
            '"coupon": ("positive", "negative")': '"coupon": ("positive", "positive")',
        },
    ],
    "block_the_paths": [
        {
            "supplier -> stock": "stock -> supplier",
            '"stock", "supplier"}': '"stock"}',
        },
        {
            "income -> basket": "income -> visits",
            '"no_budget": {': '"no_budget": {"credit", ',
            '"surveyed": {': '"surveyed": {"credit", ',
        },
        {
            "fussiness -> size_guide -> returns": "fussiness -> credit",
            '"visits", "budget", "size_guide"}': '"basket", "budget", "credit"}',
        },
    ],
    "sort_the_controls": [
        {
            "Phones have no other link to spending": (
                "New phones also make NorthMart's website easier to buy from"
            ),
            '"phone": "blurs"': '"phone": "needed"',
        },
        {
            "spend far more, and are no more likely to install the app": (
                "are more likely to install the app. Size has no other link to spending"
            ),
            '"household": "sharpens"': '"household": "blurs"',
        },
        {
            "The app was advertised mostly in cities, where people also spend more": (
                "People in cities spend far more, and are no more likely to install the app"
            ),
            '"city": "needed"': '"city": "sharpens"',
        },
        {
            "Thrifty people take it, and thrifty people spend less. Thrift is not measured": (
                "Who takes it is decided by a lottery"
            ),
            '"flyer": "needed"': '"flyer": "blurs"',
        },
        {
            "and new parents, who spend a lot. NorthMart does not know who is either": (
                "and otherwise spend like anyone else. NorthMart does not know who is a student"
            ),
            '"contest": "harmful"': '"contest": "blurs"',
        },
    ],
}
