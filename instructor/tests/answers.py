"""Answers that students might give: typical wrong ones, and right ones by another road.

Each is the body of the exercise's function, with `right` the solution and `args` its arguments.
"""

# (exercise, body, words of the hint that it should get)
WRONG = [
    (
        "knock_on_effects",
        """g, node = args
        a = right(*args)
        up = nx.ancestors(g, node) & observed(g)
        return a | {"indirect": a["indirect"] | up, "unmoved": a["unmoved"] - up}""",
        "travels only the way the arrows point",
    ),
    (
        "knock_on_effects",
        """g, node = args
        return right(g.subgraph(observed(g)), node)""",
        "through latent nodes too",
    ),
    (
        "delivery_dag",
        """g = right()
        g.add_edge("rating", "reorder")
        return g""",
        "Predicting is not causing",
    ),
    (
        "delivery_dag",
        """g = right()
        g.remove_edge("storm", "late")
        g.add_edge("late", "storm")
        return g""",
        "not how we come to know of it",
    ),
    (
        "delivery_dag",
        """g = right()
        g.add_edge("express", "reorder")
        return g""",
        "gets no arrow of its own",
    ),
    ("delivery_dag", "return make_dag(right().edges)", "Mark as latent"),
    (
        "unroll_loop",
        """same, later, weeks = args
        arrows = [(f"{a}_{w}", f"{b}_{w}") for a, b in same + later for w in range(1, weeks + 1)]
        return nx.DiGraph(arrows)""",
        "must land in a later week",
    ),
    ("unroll_loop", "return right(*args[:2], args[2] + 1)", "The weeks run from 1 to"),
    ("predict_slopes", 'return right() | {"shelf": ("zero", "negative")}', "Do not recite"),
    ("predict_slopes", 'return right() | {"survey": ("positive", "zero")}', "a rough measure"),
    (
        "block_the_paths",
        'return right(*args) | {"no_budget": {"visits", "stock"}}',
        "ad <- budget -> stock <- supplier -> returns. Your set opens a path",
    ),
    (
        "block_the_paths",
        'return right(*args) | {"surveyed": {"visits", "budget"}}',
        "Keeping only some rows is conditioning too",
    ),
    (
        "block_the_paths",
        'return {day: z | {"size_guide"} for day, z in right(*args).items()}',
        "One of your nodes is not needed",
    ),
    (
        "claims_from_parents",
        """[g] = args
        parents = {node: set(g.predecessors(node)) for node in g}
        return [(a, b, parents[a]) for a in g for b in set(g) - {a} - parents[a] - set(g[a])]""",
        "never from its own descendants",
    ),
    (
        "claims_from_parents",
        "return [claim for claim in right(*args) if claim[2]]",
        "a node with no parents makes claims too",
    ),
    (
        "judge_drafts",
        'return {k: v.replace("untested", "survived") for k, v in right(*args).items()}',
        "if nothing was at risk",
    ),
    (
        "reversible_arrows",
        "return [(a, b) for a, b in args[0].edges if args[0].in_degree(b) == 1]",
        "changes the claims",
    ),
    ("hide_the_arrow", "return -right(*args)", "That doubles the slope"),
    (
        "hide_the_arrow",
        """weights, cause, effect = args
        route = nx.shortest_path(make_dag(list(weights)), cause, effect)
        return -np.prod([weights[arrow] for arrow in zip(route, route[1:])])""",
        "more than one route",
    ),
    (
        "find_missing_arrows",
        """draft, data = args
        results = check_dseparation_implications(data, draft, method="linear")
        return [(r["u"], r["v"]) for r in results if not r["implication_holds"]]""",
        "not every rejected claim needs an arrow",
    ),
    ("find_missing_arrows", "return [(b, a) for a, b in right(*args)]", "forward in time"),
    (
        "three_questions",
        """[table] = args
        ate = (table["y1"] - table["y0"]).mean()
        return right(table) | {"extend": ate * (1 - table["email"]).sum()}""",
        "need not respond like those who were chosen",
    ),
    (
        "three_questions",
        'return right(*args) | {"stop": right(*args)["stop"] / args[0]["email"].sum()}',
        "the director asks for a total",
    ),
    (
        "split_the_gap",
        'return {"att": sum(right(*args).values()), "selection_bias": 0}',
        "the whole naive gap",
    ),
    (
        "spend_under_plan",
        "return right(args[0].with_columns(customers=1 / pl.len().over('segment')), args[1])",
        "rather than equally",
    ),
    (
        "spend_under_plan",
        'return 40 if right(*args) == "impossible" else right(*args)',
        "Think of positivity",
    ),
    ("sort_the_controls", 'return right() | {"contest": "needed"}', "does not make a control safe"),
    ("sort_the_controls", 'return right() | {"flyer": "blurs"}', "Follow the path back"),
    ("cheapest_controls", "return right(*args[:4], [])", "is a collider"),
    ("cheapest_controls", "return set(args[3])", "descends from"),
    (
        "cheapest_controls",
        "return right(*args[:3], dict.fromkeys(args[3], 1), args[4])",
        "another is cheaper",
    ),
    (
        "fool_the_regression",
        "return {name: 0.95 if share == 0.5 else 0.05 for name, share in right(*args).items()}",
        "does not listen most to the segment with the most emails",
    ),
    (
        "effect_on_the_rest",
        """rest = args[0].filter(email=0)
        return (rest["forecast"] - rest["orders"]).mean()""",
        "the forecast is wrong, and your estimate follows it",
    ),
    (
        "effect_on_the_rest",
        """sent, rest = args[0].filter(email=1), args[0].filter(email=0)
        odds = 1 / sent["propensity"] - 1
        return np.average(sent["orders"], weights=odds) - rest["orders"].mean()""",
        "the propensity is wrong, and your estimate follows it",
    ),
    (
        "value_of_targeting",
        'return (args[0]["predicted"] - args[1]).clip(0).mean()',
        "what the model promises",
    ),
    (
        "run_your_study",
        'return right(*args) | {"controls": list(args[0].predecessors("coupon"))}',
        "descends from coupon",
    ),
    (
        "run_your_study",
        'return right(*args) | {"effect": ols(args[1], "coupon", "spend").value}',
        "not the effect that they give",
    ),
    (
        "reversible_arrows",
        """[g] = args
        return [(a, b) for a, b in g.edges if g.in_degree(b) == g.in_degree(a) + 1]""",
        "changes the claims",
    ),
    (
        "effect_on_the_rest",
        """means = args[0].filter(email=1).group_by("propensity").agg(y1=pl.mean("orders"))
        rest = args[0].filter(email=0).join(means, on="propensity")
        return (rest["y1"] - rest["orders"]).mean()""",
        "the propensity is wrong",
    ),
    (
        "effect_on_the_rest",
        """means = args[0].filter(email=1).group_by("forecast").agg(y1=pl.mean("orders"))
        rest = args[0].filter(email=0).join(means, on="forecast")
        return (rest["y1"] - rest["orders"]).mean()""",
        "the forecast is wrong",
    ),
    ("claims_from_parents", "return implied_independencies(args[0])", "holds a node's parents"),
    ("split_the_gap", "return {k: round(v, 2) for k, v in right(*args).items()}", "Do not round"),
    (
        "spend_under_plan",
        'return right(*args) if right(*args) == "impossible" else round(right(*args), 2)',
        "Do not round",
    ),
    ("effect_on_the_rest", "return round(right(*args), 2)", "Do not round"),
    ("value_of_targeting", "return round(right(*args), 2)", "Do not round"),
]

# Further wrong programs that a student might well write, each as one expression in `args`.
PLAUSIBLE = {
    "knock_on_effects": [
        'right(*args) | {"indirect": nx.descendants(*args) & observed(args[0])}',
        'right(*args) | {"direct": set(args[0].successors(args[1]))}',
        'right(*args) | {"unmoved": right(*args)["unmoved"] | {args[1]}}',
        'right(*args) | {"unmoved": nx.ancestors(*args) & observed(args[0])}',
        'right(*args) | {"unmoved": set(args[0]) - nx.descendants(*args) - {args[1]}}',
        'right(*args) | {"indirect": nx.descendants_at_distance(*args, 2) & observed(args[0])}',
    ],
    "unroll_loop": [
        "make_dag(right(*args).edges)",
        "right(args[1], args[0], args[2])",
        "right(*args[:2], 3)",
        "right(args[0], [(a, b) for a, b in args[1] if a != b], args[2])",
        "right(args[0][:1], args[1][:1], args[2])",
        "right(*args).subgraph(n for n in right(*args) if int(n[-1]) in range(1, args[2] + 1))",
    ],
    "claims_from_parents": [
        "right(make_dag(args[0].edges, nodes=list(args[0])))",
        "right(args[0].subgraph(observed(args[0])))",
        "[c for c in right(*args) if c[1] in nx.ancestors(args[0], c[0])]",
        "[c for c in right(*args) if c[0] > c[1]]",
        "[c for c in right(*args) if args[0].degree(c[0]) and args[0].degree(c[1])]",
        "list({frozenset(c[:2]): c for c in right(*args)}.values())",
    ],
    "judge_drafts": [
        '{k: v.replace("survived", "untested") for k, v in right(*args).items()}',
        '{k: "survived" if v == "untested" and implied_independencies(args[0][k]) else v '
        "for k, v in right(*args).items()}",
        "right({k: g.subgraph(n for n in g if g.degree(n)) for k, g in args[0].items()}, args[1])",
        '{k: "untested" if nx.number_of_isolates(args[0][k]) and v != "rejected" else v '
        "for k, v in right(*args).items()}",
        '{k: "survived" if v == "rejected" and any(r["implication_holds"] and '
        'args[0][k].degree(r["u"]) and args[0][k].degree(r["v"]) for r in '
        'check_dseparation_implications(args[1], args[0][k], method="linear")) else v '
        "for k, v in right(*args).items()}",
    ],
    "reversible_arrows": [
        "[(a, b) for a, b in args[0].edges if not args[0].in_degree(a)]",
        "[(a, b) for a, b in right(*args) if not args[0].in_degree(a)]",
        "[(a, b) for a, b in args[0].edges if {*args[0].pred[a]} <= {*args[0].pred[b]}]",
        "[(a, b) for a, b in args[0].edges if {*args[0].pred[b]} <= {a, *args[0].pred[a]}]",
        "[(a, b) for a, b in right(*args) if args[0].in_degree(b) < 3]",
        "[(b, a) for a, b in right(*args)]",
        "right(*args)[:1]",
    ],
    "hide_the_arrow": [
        "-np.prod(list(args[0].values()))",
        "-sum(args[0].values())",
        "-abs(right(*args))",
        "-sum(w * args[0].get((b, args[2]), 0) for (a, b), w in args[0].items() if a == args[1])",
        "-sum(np.prod([args[0].get(e) or args[0][e[::-1]] for e in path]) for path in "
        "nx.all_simple_edge_paths(nx.Graph(list(args[0])), *args[1:]))",
    ],
    "three_questions": [
        "{k: abs(v) for k, v in right(*args).items()}",
        'right(*args) | {"stop": abs(right(*args)["stop"])}',
        'right(*args) | {"stop": (args[0]["y1"] - args[0]["y0"]).sum()}',
        'right(*args) | {"cherry_pick": (args[0]["y1"] - args[0]["y0"]).clip(0).sum()}',
        'right(*args) | {"cherry_pick": args[0].filter(email=0).select('
        '(pl.col("y1") - pl.col("y0")).clip(0).sum()).item()}',
    ],
    "split_the_gap": [
        "right(args[0].filter(on_list=1))",
        "{k: abs(v) for k, v in right(*args).items()}",
        'right(*args) | {"att": abs(right(*args)["att"])}',
        'right(*args) | {"selection_bias": args[0].filter(on_list=1, email=0)["orders"].mean() '
        '- args[0].filter(on_list=0)["orders"].mean()}',
        "{k: round(v, 1) for k, v in right(*args).items()}",
    ],
    "spend_under_plan": [
        "right(args[0], {k: round(v) for k, v in args[1].items()})",
        "right(args[0], {k: 1 - v for k, v in args[1].items()})",
        '"impossible" if args[0].height < 2 * len(args[1]) else right(*args)',
        "right(args[0], dict(zip(args[0]['segment'].unique(maintain_order=True), "
        "args[1].values())))",
        "right(pl.concat([args[0], args[0].with_columns(coupon=pl.lit(1, pl.Int64), "
        "customers=pl.lit(0, pl.Int64)).join(args[0], on=['segment', 'coupon'], how='anti')]), "
        "args[1])",
    ],
    "cheapest_controls": [
        "minimal_adjustment_sets(*args[:3])[0]",
        'set() if right(*args) == "impossible" else right(*args)',
        'right(*args) or "impossible"',
        '"impossible" if len(right(*args)) > 2 else right(*args)',
        "set(args[0].predecessors(args[1]))",
        "min((z for z in minimal_adjustment_sets(*args[:3]) if z <= args[3].keys()), "
        'key=lambda z: sum(map(args[3].get, z)), default="impossible")',
    ],
    "fool_the_regression": [
        "dict.fromkeys(args[0], 0.5)",
        "{k: 0.5 if v < 0 else 0.05 for k, v in args[1].items()}",
        "{k: 0.5 if v > 0 else 0.05 for k, v in args[1].items()}",
        "{k: 0.5 if v == min(args[0].values()) else 0.05 for k, v in args[0].items()}",
        "{k: 0.5 if v * sum(args[1].values()) < 0 else 0.05 for k, v in args[1].items()}",
        "{k: 0.5 if v == 0.5 else 0.01 for k, v in right(*args).items()}",
        "{k: 0.5 if v == 0.5 else 0.2 for k, v in right(*args).items()}",
        "{k: 0.5 if v == 0.5 else 0.1 for k, v in right(*args).items()}",
    ],
    "effect_on_the_rest": [
        'ols(args[0], "email", "orders").value',
        'ols(args[0], "email", "orders", ["propensity"]).value',
        'right(args[0].with_columns(propensity=1 - pl.col("propensity")))',
        'right(args[0].with_columns(propensity=pl.col("propensity") / (1 + pl.col("propensity"))))',
        "right(args[0].with_columns(propensity=0.5))",
        "right(args[0].with_columns(forecast=0))",
    ],
    "value_of_targeting": [
        "right(args[0].with_columns(predicted=100), args[1])",
        'right(args[0].with_columns(predicted=pl.col("predicted") + args[1]), args[1])',
        'right(args[0].filter(pl.col("predicted") > args[1]), args[1])',
        "max(0, right(*args))",
        "right(*args) * args[0].height",
        '(args[0].select((pl.col("predicted") > args[1]) * ((4 * pl.col("email") - 2) '
        '* pl.col("spend") - args[1])).mean().item())',
    ],
    "find_missing_arrows": [
        "right(*args)[:1]",
    ],
    "run_your_study": [
        'right(*args) | {"backwards": '
        'min({*args[0].pred["coupon"]} - {right(*args)["backwards"]})}',
        'right(*args) | {"controls": []}',
        'right(*args) | {"effect": ols(args[1], "coupon", "spend", '
        '[c for c in args[1].columns if c not in ("coupon", "spend")]).value}',
    ],
}

RIGHT = {
    "knock_on_effects": "return {k: np.array(sorted(v)[::-1]) for k, v in right(*args).items()}",
    "delivery_dag": """g = nx.DiGraph(list(right().edges)[::-1])
        g.nodes["impatience"]["latent"] = True
        return g""",
    "predict_slopes": "return {k: [word.title() for word in v] for k, v in right().items()}",
    "block_the_paths": """z = "size_guide", "survey", "stock", "supplier", "visits"
        return right(*args) | {"surveyed": z}""",
    "claims_from_parents": "return {(b, a, frozenset(z)) for a, b, z in right(*args)}",
    "judge_drafts": """import statsmodels.formula.api as smf
        drafts, data = args
        table, rulings = data.to_pandas(), {}
        for name, g in drafts.items():
            claims = implied_independencies(g)
            models = [(a, smf.ols(f"{b} ~ {' + '.join([a, *z])}", table)) for a, b, z in claims]
            risked = [1 for a, b, z in claims if not {a, b} & set(nx.isolates(g))]
            false = any(model.fit(cov_type="HC2").pvalues[a] <= 0.01 for a, model in models)
            rulings[name] = "rejected" if false else "survived" if risked else "untested"
        return rulings""",
    "reversible_arrows": "return (list(arrow) for arrow in right(*args)[::-1])",
    "hide_the_arrow": "return np.float32(right(*args))",
    "find_missing_arrows": "return np.array(right(*args)[::-1])",
    "three_questions": "return {k: float(v) for k, v in reversed(right(*args).items())}",
    "split_the_gap": "return {k: round(v, 3) for k, v in right(*args).items()}",
    "cheapest_controls": """z = right(*args)
        return z if z == "impossible" else pl.Series([*z, *args[4]], dtype=pl.String)""",
    "effect_on_the_rest": """t, y, e, m = (column.to_numpy() for column in args[0])
        return np.array([((1 - t) * (m - y) + t * (1 - e) / e * (y - m)).sum() / (1 - t).sum()])""",
    "value_of_targeting": """t, y, predicted = (column.to_numpy() for column in args[0])
        signal = y * (t / t.mean() - (1 - t) / (1 - t.mean()))
        return np.mean((predicted > args[1]) * (signal - args[1]))""",
}
