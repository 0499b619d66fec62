export default class {
  render() {
    return "";
  }
}
