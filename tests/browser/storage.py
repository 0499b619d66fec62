"""Reads and fills the browser's storage, and waits for the autosave."""

from tests.browser.figure import Figure
from tests.browser.hosting import wait_for_picture

STORED = """async ([points, view]) => {
  const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
  const store = (await done(indexedDB.open("em-lab"))).transaction("work").objectStore("work");
  const all = await done(store.getAll());
  return all.some((work) => String(work.points) === String(points) && String(work.view) === String(view));
}"""

# All that outlasts a tab, as JSON in which a typed array is {"$type": ..., "values": [...]}. FILL stores it again.
DUMP = """async () => {
  const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result); });
  const databases = [];
  for (const { name } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    for (const store of database.objectStoreNames) {
      const records = database.transaction(store).objectStore(store);
      const [keys, values] = await Promise.all([done(records.getAllKeys()), done(records.getAll())]);
      databases.push({ name, store, entries: keys.map((key, i) => [key, values[i]]) });
    }
    database.close();
  }
  const typed = (_, part) => (ArrayBuffer.isView(part) ? { $type: part.constructor.name, values: [...part] } : part);
  return JSON.stringify({ databases, localStorage: { ...localStorage } }, typed);
}"""

FILL = """async (json) => {
  const typed = (_, part) => (part?.$type ? window[part.$type].from(part.values, (it) => it ?? NaN) : part);
  const stored = JSON.parse(json, typed);
  Object.assign(localStorage, stored.localStorage);
  for (const { name, store, entries } of stored.databases) {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.result.createObjectStore(store);
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const records = opening.result.transaction(store, "readwrite").objectStore(store);
    for (const [key, value] of entries) records.put(value, key);
    await new Promise((resolve) => (records.transaction.oncomplete = resolve));
  }
}"""


def saved(lab):
    """The points, once the store has them."""
    scene = lab.scene
    lab.wait_until(f"await ({STORED})(arg)", [scene["points"], scene["view"]])
    return scene["points"]


def open_tab(page, url):
    page.goto(url)
    lab = Figure(page)
    wait_for_picture(lab)
    return lab


def painted(lab, x, y):
    lab.page.bring_to_front()
    lab.paint(x, y, 3)
    return saved(lab)


def other_work(lab):
    """The items that the Open dialog lists."""
    if not lab.element.get_by_role("dialog").is_visible():
        lab.press("Open")
    return lab.element.get_by_role("region", name="Your other work").get_by_role("listitem")
