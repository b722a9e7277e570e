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
        "your set opens this path: ad <- budget -> stock <- supplier -> returns",
    ),
    (
        "block_the_paths",
        'return right(*args) | {"surveyed": {"visits", "budget"}}',
        "keeping only some rows is conditioning too",
    ),
    (
        "block_the_paths",
        'return {day: z | {"size_guide"} for day, z in right(*args).items()}',
        "one of your nodes is not needed",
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
]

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
