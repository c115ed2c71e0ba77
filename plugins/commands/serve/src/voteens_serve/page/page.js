// A user's text and a model's names reach the page only as text nodes and attribute values, never as markup.

const PAUSE_MILLISECONDS = 200;
const GOLDEN_ANGLE = 137.5;

const byId = (id) => document.getElementById(id);
const isSame = (a, b) => a.type === b.type && a.start === b.start && a.end === b.end;
const figure = (number) => String(Number(number.toPrecision(3)));

let types = [];
let recalls = [null]; // The slider's stops. Null is the server's own operating point.
let chosen = null;
let running = new AbortController();
let timer;

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

async function call(path, options) {
  const reply = await fetch(path, options);
  const content = await reply.json();
  if (!reply.ok) throw new Error(content.detail);
  return content;
}

function tell(message, hasFailed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", hasFailed);
}

function clear() {
  byId("marked").replaceChildren();
  byId("lost").replaceChildren();
  byId("rejected").hidden = true;
  const hint = element("p", "Click an entity to see why it was kept.");
  hint.className = "note";
  byId("explanation").replaceChildren(hint);
}

function schedule() {
  const recall = recalls[byId("recall").value];
  byId("asked").textContent = recall === null ? "default" : `${recall}%`;
  byId("recall").setAttribute("aria-valuetext", byId("asked").textContent);
  byId("marked").setAttribute("aria-busy", "true");
  running.abort();
  clearTimeout(timer);
  timer = setTimeout(refresh, PAUSE_MILLISECONDS, byId("text").value, recall);
}

async function refresh(text, recall) {
  const { signal } = (running = new AbortController());
  try {
    const body = JSON.stringify({ texts: [text], recall });
    const [model, { documents }] = await Promise.all([
      call(recall === null ? "model" : `model?recall=${recall}`, { signal }),
      call("explain", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal }),
    ]);
    if (signal.aborted) return;
    showModel(model);
    show(documents[0]);
  } catch (error) {
    if (signal.aborted) return;
    clear(); // An old answer, or an unmarked text, would pass for this one's answer.
    tell(`No answer: ${error.message}`, true);
  }
  byId("marked").setAttribute("aria-busy", "false");
}

function showModel(model) {
  types = model.types;
  byId("model").textContent = `${model.name}: ${types.join(", ")}`;
  const most = Math.floor(10 * (model.most_recall ?? 0)) / 10;
  recalls = [null];
  for (let recall = Math.max(2, Math.floor(most / 2)); recall < most; recall += 1) recalls.push(recall);
  if (most > 1) recalls.push(most);
  Object.assign(byId("recall"), { max: recalls.length - 1, disabled: recalls.length === 1 });
  const usual = most > 1 ? "The model's usual answer. Move the slider to ask for a recall." : "This model can promise no recall.";
  byId("point").textContent = model.operating_point ?? usual;
}

function show(record) {
  clear();
  markEntities(record);
  const lost = record.candidates.filter((each) => !each.kept);
  for (const each of lost) {
    byId("lost").append(explaining(element("button", element("bdi", each.text), " ", element("small", each.type)), each));
  }
  byId("rejected").hidden = !lost.length;
  byId("rejected").firstElementChild.textContent = `Candidates that were rejected (${lost.length})`;
  const count = record.entities.length;
  tell(record.text.trim() ? `${count || "No"} ${count === 1 ? "entity" : "entities"} found.` : "");
}

function markEntities({ text, entities, candidates }) {
  const characters = Array.from(text); // Offsets count code points, and a string's own indices do not.
  const key = (each) => `${each.start} ${each.end} ${each.type}`;
  const kept = new Map(candidates.filter((each) => each.kept).map((each) => [key(each), each]));
  const open = [{ node: byId("marked"), end: characters.length }];
  let reach = 0;

  function writeUpTo(end) {
    if (end > reach) open.at(-1).node.append(characters.slice(reach, end).join(""));
    reach = Math.max(reach, end);
  }

  function closeUpTo(place) {
    while (open.length > 1 && open.at(-1).end <= place) {
      writeUpTo(open.at(-1).end);
      open.pop();
    }
    writeUpTo(place);
  }

  for (const entity of entities.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    closeUpTo(entity.start);
    const mark = Object.assign(element("mark"), { tabIndex: 0, role: "button" });
    mark.dataset.type = entity.type;
    mark.style.setProperty("--hue", (45 + GOLDEN_ANGLE * types.indexOf(entity.type)) % 360);
    mark.addEventListener("keydown", (event) => {
      if (event.target !== mark || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      mark.click();
    });
    open.at(-1).node.append(explaining(mark, kept.get(key(entity))));
    open.push({ node: mark, end: Math.min(entity.end, open.at(-1).end) });
  }
  closeUpTo(characters.length);
}

// The chosen candidate stays chosen when the recall moves, so that one can watch it being kept or lost.
function explaining(node, candidate) {
  function choose() {
    document.querySelector(".chosen")?.classList.remove("chosen");
    node.classList.add("chosen");
    explain((chosen = candidate));
  }
  node.addEventListener("click", (event) => {
    event.stopPropagation();
    choose();
  });
  if (chosen && isSame(chosen, candidate) && chosen.text === candidate.text) choose();
  return node;
}

function explain(candidate) {
  const threshold = candidate.threshold === null ? "" : `, and the threshold is ${figure(candidate.threshold)}`;
  const rows = Object.entries(candidate.members).map(([name, said]) =>
    element("tr", element("td", name), element("td", ...proposals(said, candidate))),
  );
  byId("explanation").replaceChildren(
    element("h3", element("bdi", candidate.text)),
    element("p", element("b", `${candidate.kept ? "Kept" : "Rejected"} as ${candidate.type}. `), candidate.why),
    element("p", `Its chance is ${figure(candidate.chance)}${threshold}.`),
    element("table", element("tr", element("th", "Member"), element("th", "What it said here")), ...rows),
  );
}

function proposals(said, candidate) {
  if (!said?.length) return [said ? "nothing" : "no answer"];
  return said.map((own) => {
    const words = own.start === candidate.start && own.end === candidate.end ? [] : [" on ", element("bdi", own.text)];
    return element("div", own.type, ...words, own.score === null ? "" : `, score ${figure(own.score)}`);
  });
}

byId("text").addEventListener("input", schedule);
byId("recall").addEventListener("input", schedule);
schedule();
