"""A first session with warpseek, in 21 steps that release 0.2.0 can run too. Run it as a script."""

import numpy as np

import warpseek as ws

rng = np.random.default_rng(0)
series, motion = rng.normal(size=200_000).cumsum(), rng.normal(size=(20_000, 3)).cumsum(axis=0)
query, gesture = series[5000:5128], motion[300:400]
cases, labels = series[:9000].reshape(60, 150), np.arange(60) % 3
x, y = cases[:2]

ws.distance(x, y)
ws.distance(x, y, window=0.1, normalize=True)
ws.distance(x, y, measure="euclidean")
ws.distance(gesture, motion[:120])
ws.align(x, y, window=0.1)
ws.envelope(x, window=10)
ws.lb_keogh(x, y, window=10)
ws.search(query, series)
matches = ws.search(query, series, k=10, window=0.1)
matches.align(1)
ws.search(query, series, max_distance=matches.distances[-1])
ws.search(query, series, measure="euclidean")
ws.search(query, series, normalize=False)
ws.search_many([query, x, y], series)
ws.search(gesture, motion, k=3)
ws.distance_profile(query, series[:20_000])
ws.Monitor(query, max_distance=2).push(series[:10_000])
ws.pairwise(cases, window=0.1)
ws.pairwise(cases[:10], cases[10:], normalize=True)
classifier = ws.KNeighborsClassifier(window=0.1).fit(cases[:45], labels[:45])
classifier.score(cases[45:], labels[45:])
