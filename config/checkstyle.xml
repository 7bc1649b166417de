<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job, so no rule here is about white space or line length. -->
<module name="Checker">
  <property name="charset" value="UTF-8"/>

  <module name="FileLength">
    <property name="max" value="450"/>
  </module>
  <module name="JavadocPackage"/>
  <module name="SuppressionSingleFilter">
    <property name="files" value="[\\/]src[\\/]test[\\/]"/>
    <property name="checks" value="JavadocPackage|MissingJavadocType"/>
  </module>
  <!-- Members need Javadoc only in the public API: dev.sarissa, and these packages below it. -->
  <module name="SuppressionSingleFilter">
    <property name="files" value="^(?!.*[\\/]src[\\/]main[\\/]java[\\/]dev[\\/]sarissa[\\/]((expr|spi|types|work|server|spark|sql)[\\/])?[^\\/]+$)"/>
    <property name="checks" value="MissingJavadocMethod|JavadocVariable"/>
  </module>

  <!-- Every module but the core and the benchmarks is written on the public API, as anyone else's would be. -->
  <module name="RegexpSingleline">
    <property name="id" value="publicApiOnly"/>
    <property name="format" value="dev[./]sarissa[./]internal"/>
    <property name="message" value="Use the public API, and add to it what this module needs."/>
  </module>
  <module name="SuppressionSingleFilter">
    <property name="id" value="publicApiOnly"/>
    <property name="files" value="[\\/](sarissa-(core|bench)[\\/]src|src[\\/]test)[\\/]"/>
  </module>

  <module name="TreeWalker">
    <!-- Imports -->
    <module name="AvoidStarImport"/>
    <module name="IllegalImport"/>
    <module name="RedundantImport"/>
    <module name="UnusedImports"/>

    <!-- Names -->
    <module name="ConstantName"/>
    <module name="LambdaParameterName"/>
    <module name="LocalFinalVariableName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="OuterTypeFilename"/>
    <module name="PackageName"/>
    <module name="ParameterName"/>
    <module name="PatternVariableName"/>
    <module name="RecordComponentName"/>
    <module name="StaticVariableName"/>
    <module name="TypeName">
      <property name="format" value="^(?!.*Utils?$)[A-Z][a-zA-Z0-9]*$"/>
      <message key="name.invalidPattern" value="Name ''{0}'' after its job, in upper camel case."/>
    </module>

    <!-- Size and shape -->
    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <module name="NeedBraces"/>
    <module name="OneStatementPerLine"/>
    <module name="OneTopLevelClass"/>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="ArrayTypeStyle"/>
    <module name="UpperEll"/>

    <!-- Likely mistakes -->
    <module name="CovariantEquals"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="NoFinalizer"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedLocalVariable"/>
    <module name="IllegalToken">
      <property name="tokens" value="LITERAL_ASSERT"/>
      <message key="illegal.token" value="Checks stay on in production: throw instead of using ''assert''."/>
    </module>

    <!-- Documentation -->
    <module name="InvalidJavadocPosition"/>
    <module name="JavadocVariable">
      <property name="accessModifiers" value="public, protected"/>
    </module>
    <module name="MissingJavadocMethod">
      <property name="scope" value="protected"/>
      <property name="tokens" value="METHOD_DEF, CTOR_DEF, ANNOTATION_FIELD_DEF"/>
    </module>
    <module name="MissingJavadocType"/>
    <module name="NonEmptyAtclauseDescription"/>
  </module>
</module>
