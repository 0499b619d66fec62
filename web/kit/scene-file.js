/** A figure's scene as a file. */
/** @import {Scene} from "../state/scene.js" */

import { download } from "./download.js";

export const SCENE_FILE = "em-lab-scene.json";

/** @param {Scene} scene */
export const saveScene = (scene, name = SCENE_FILE) => download(name, `${JSON.stringify(scene)}\n`, "application/json");
