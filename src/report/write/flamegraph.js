// SPDX-License-Identifier: GPL-2.0-or-later
// Hovering, zooming and searching in the picture that flamegraph.c draws.
"use strict";

const byId = id => document.getElementById(id);
const chart = byId("chart");
const { left, width, letter, padding } = numbers(chart, "left", "width", "letter", "padding");
const boxes = [...chart.children].map(group => ({
	group,
	name: group.dataset.name,
	rect: group.querySelector("rect"),
	label: group.querySelector("text"),
	...numbers(group, "from", "count", "level"),
}));
const boxOf = new Map(boxes.map(box => [box.group, box]));
const all = boxes[0];

function numbers(element, ...keys) {
	return Object.fromEntries(keys.map(key => [key, Number(element.dataset[key])]));
}

// As put_label() does.
function fitted(name, pixels) {
	const room = Math.floor((pixels - 2 * padding) / letter);
	let used = 0, kept = "";

	for (const character of name) {
		used += character.codePointAt(0) < 0x1100 ? 1 : 2;
		if (used < room)
			kept += character;
	}
	return used <= room ? name : room < 3 ? "" : kept + "\u2026";
}

// The box takes the whole width.  Its callers stay beneath it, and the rest go.
function zoom(focus) {
	for (const box of boxes) {
		const from = Math.max(box.from, focus.from);
		const to = Math.min(box.from + box.count, focus.from + focus.count);
		const x = left + (from - focus.from) / focus.count * width;
		const pixels = (to - from) / focus.count * width;

		box.group.classList.toggle("gone", pixels <= 0);
		box.group.classList.toggle("caller", box.level < focus.level);
		if (pixels <= 0)
			continue;
		box.rect.setAttribute("x", x);
		box.rect.setAttribute("width", pixels);
		box.label.setAttribute("x", x + padding);
		box.label.textContent = fitted(box.name, pixels);
	}
	byId("unzoom").classList.toggle("gone", focus === all);
}

// A box comes before those that stand on it, which add nothing to its share.
function light(pattern) {
	let matched = 0, end = 0;

	for (const box of boxes) {
		const lit = Boolean(pattern) && box !== all && pattern.test(box.name);

		box.group.classList.toggle("lit", lit);
		if (lit && box.from >= end) {
			matched += box.count;
			end = box.from + box.count;
		}
	}
	byId("search").textContent = pattern ? "Reset search" : "Search";
	byId("matched").textContent =
		pattern ? `Matched: ${(100 * matched / all.count).toFixed(1)}%` : "";
}

function search() {
	const term = !byId("matched").textContent && prompt("Search for a regular expression:");

	try {
		light(term ? new RegExp(term) : null);
	} catch (error) {
		byId("details").textContent = error.message;
	}
}

chart.onclick = event => zoom(boxOf.get(event.target.parentNode));
chart.onmouseover = event => {
	byId("details").textContent = event.target.parentNode.querySelector("title").textContent;
};
chart.onmouseout = () => {
	byId("details").textContent = "";
};
byId("unzoom").onclick = () => zoom(all);
byId("search").onclick = search;
byId("search").classList.remove("gone");
